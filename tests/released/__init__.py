"""What the release at commit a2965b1 wrote and printed. None of these files is ever regenerated.

project/        a matrix, and the locks that the release made for it against tests/indexes.py
commands.json   its commands, with their flags and arguments
runs.json       commands that it ran in project/, with their exit codes and JSON
engine.json     the JSON of its commands that need an engine
tags.json       the tags that it gave each cell
labels.json, manifest.json, report.json    of a real cu121-torch241 that it built and tested
registry/       what it pushed of a small image with those labels, and that report under the small image's key
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

FOLDER = Path(__file__).parent
SETUP = "from setuptools import setup\n\nsetup(name='kernels', install_requires=['rich'])\n"


def kept(name):
    return json.loads((FOLDER / name).read_text())


def git(folder, *words):
    """Runs git so that the same files always give the same commit."""
    who = {"NAME": "test", "EMAIL": "test@example.org", "DATE": "2025-01-01T00:00:00Z"}
    env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *words], cwd=folder, env=os.environ | env, check=True, capture_output=True)


def lay_out(project):
    """Puts the project in place as it was locked, with its sources on local servers."""
    for name in ("project", "inputs"):
        shutil.copytree(FOLDER / name, project.folder, dirs_exist_ok=True)
    # The release counted these among an extension's sources.
    for name, text in {".gitignore": "*.pt\n", "weights.pt": "weights", "train.log": "loss 0.1\n"}.items():
        project.write(f"ops/{name}", text)
    project.indexes.sdist("scatter", "2.1.2", ["tqdm"], files={"scatter.cu": "// scatter\n"})
    host = project.folder.parent / "git"
    repository = host / "lab/kernels.git"
    (repository / "bindings").mkdir(parents=True)
    (repository / "bindings/setup.py").write_text(SETUP)
    (repository / "kernels.cu").write_text("// kernels\n")
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"], ["tag", "v1"]):
        git(repository, *words)
    (project.home / ".config/git").mkdir(parents=True)
    (project.home / ".config/git/config").write_text(
        f'[url "{host.as_uri()}/"]\ninsteadOf = https://git.example.org/\n'
    )
    project.setenv(GIT_ALLOW_PROTOCOL="file")


def interface(command, path=""):
    """Every flag and argument of a command and of those below it, with what it takes."""
    if hasattr(command, "commands"):
        found = {
            key: value
            for name, sub in command.commands.items()
            for key, value in interface(sub, f"{path}{name} ").items()
        }
    else:
        found = {path.strip(): "command"}
    positions = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    for parameter in command.params:
        takes = "nothing" if getattr(parameter, "is_flag", False) else "values" if parameter.multiple else "value"
        names = [f"#{positions.index(parameter) + 1}"] if parameter in positions else parameter.opts
        found |= {path + name: takes + (", required" if parameter.required else "") for name in names}
    return found


def lost(released, today, place="", *, values=False):
    """The places of the released JSON that today's lacks. With `values`, also those that differ."""
    if isinstance(released, dict) and isinstance(today, dict):
        absent = [f"{place}.{key}" for key in released if key not in today]
        pairs = [(f"{place}.{key}", value, today[key]) for key, value in released.items() if key in today]
    elif isinstance(released, list) and isinstance(today, list):
        absent = [place] if (len(released) != len(today) if values else released and not today) else []
        pairs = [(f"{place}[{n}]", *pair) for n, pair in enumerate(zip(released, today, strict=False))]
    elif values:
        return [] if released == today else [place]
    else:
        alike = len({float if type(value) is int else type(value) for value in (released, today)} - {type(None)}) < 2
        return [] if alike else [place]
    return absent + [found for where, old, new in pairs for found in lost(old, new, where, values=values)]
