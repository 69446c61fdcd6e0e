"""The real command line, with a small Dockerfile in place of a cell's.

Everything from the plan on is real: the engine, the log, the tags, the exit code.
"""

import os
import signal
import subprocess
import sys
import uuid
from pathlib import Path

import jinja2

from imgbuild.engine import images

CELL = "cu121-torch241"
TEMPLATE = "USER 0:0\n{{ text | replace('@STAMP@', step.stamp) }}"  # a small base has no user called root


class SmallBuild:
    """`dockerfile` follows the FROM of the base, or with `tools` of that stage. `files` are in layers/small/."""

    def __init__(self, engine, folder, base, dockerfile, files=None, tools=False):
        self.engine, self.folder, self.base, self.tools = engine, Path(folder), base, tools
        self.repository = f"imgbuild-test-{uuid.uuid4().hex[:12]}"
        self.write({"Dockerfile": dockerfile, **(files or {})})

    def write(self, files):
        for name, text in files.items():
            path = self.folder / "context" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def start(self, *options, command="build", cells=(CELL,), env=None):
        words = [command, "--repository", self.repository, *(f"--cell={cell}" for cell in cells), *options]
        return subprocess.Popen(
            [sys.executable, __file__, self.base, "tools" * self.tools, *words],
            cwd=self.folder,
            env=os.environ | (env or {}),
            # A shell has its background jobs ignore Ctrl-C, and children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *options, **more):
        return finish(self.start(*options, **more))

    def tags(self):
        found = self.engine.api.images(name=self.repository)
        return sorted({tag.rpartition(":")[2] for row in found for tag in row["RepoTags"] if self.repository in tag})

    def remove(self):
        for tag in self.tags():
            images.untag(self.engine, f"{self.repository}:{tag}")


def finish(process, timeout=300):
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    finally:
        process.kill()
    assert "Traceback" not in stderr, stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def read_until(process, text):
    for line in process.stderr:
        if text in line:
            return
    raise AssertionError(f"the build ended without {text!r}")


def main():
    from imgbuild.cli.main import main as run
    from imgbuild.pipeline import build, plan
    from imgbuild.recipe.cells import recipe_for
    from imgbuild.recipe.model import Recipe, Stage, Step
    from imgbuild.render import templates

    base, tools = sys.argv.pop(1), sys.argv.pop(1)

    def small(cell, lock, manifest):
        files = {
            str(path.relative_to("context")): path.read_text() for path in Path("context").rglob("*") if path.is_file()
        }
        step = Step("small", "small", {"text": files.pop("Dockerfile").replace("@CELL@", cell.id)}, files)
        first = recipe_for(cell, lock, manifest).stages[:1] if tools else ()
        return Recipe(cell.id, cell.base, (*first, Stage("small", "tools" if tools else None, (step,))))

    environment = templates._environment()
    environment.loader = jinja2.ChoiceLoader([jinja2.DictLoader({"steps/small.j2": TEMPLATE}), environment.loader])
    plan.recipe_for = small
    build.base_for = lambda session, planned: base
    run()


if __name__ == "__main__":
    main()
