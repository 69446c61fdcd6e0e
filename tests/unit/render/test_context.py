import os
import re
import shlex
import subprocess
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from indexes import make_wheel
from projects import CHECKOUT, dangling, instructions

from imgbuild.errors import Failed
from imgbuild.render.templates import fill, quoted

TORCH = {"cuda": "12.1", "torch": "2.4.1"}
TEXTS = [
    "two words",
    'it\'s "so"',
    "$(touch ran) `touch ran` ${HOME} $HOME",
    "C:\\new\\",
    "{{ 7 * 7 }} # é <<EOF",
]
SNAPSHOT = Path(__file__).parent / "fixtures/cu121-torch241.Dockerfile"


def unquoted(text):
    """As Docker reads a double-quoted word, with every variable expanded to nothing."""
    (inside,) = re.fullmatch(r'"((?:[^"\\]|\\.)*)"', text).groups()
    return re.sub(r'\\([\\"$])|\$\w*', lambda found: found[1] or "", inside)


def stage(context, name):
    return re.search(rf"(?ms)^FROM \S+ AS {name}$.*?(?=^FROM )", context.files["Dockerfile"].decode())[0]


def test_the_dockerfile_of_the_main_cell(project):
    """After a change to the templates: UPDATE_SNAPSHOTS=1 pytest tests/unit/render, then read the diff."""
    text = project.plan("cu121-torch241").context.files["Dockerfile"].decode()
    # The hashes would change with every refresh of the lock.
    text = re.sub(r"\b[0-9a-f]{64}\b", "<sha256>", text)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SNAPSHOT.write_text(text)
    assert text == SNAPSHOT.read_text(), "if this is meant, run UPDATE_SNAPSHOTS=1 pytest tests/unit/render"


def test_every_shipped_cell_has_the_files_and_stages_that_it_names(project):
    for path in sorted((CHECKOUT / "locks").iterdir()):
        planned = project.plan(path.stem)
        assert dangling(planned.context) == [], path.stem
        lists = b"".join(text for name, text in planned.context.files.items() if re.match(r"layers/.*txt$", name))
        assert [p.name for p in planned.lock.packages if p.sha256.encode() not in lists] == [], path.stem


def test_two_pythons_differ_only_from_the_pythons_own_step_on(project):
    first, second = (project.plan(cell).context for cell in ("cu121-torch241", "cu121-torch241-py310"))
    differing = {name.split("/")[1] for name in first.files if "/" in name and first.files[name] != second.files[name]}
    assert differing == {"python", "dependencies", "framework", "record"}
    assert b"/ncurses-" in first.files["layers/python-libraries/conda.txt"]
    below = [[*takewhile(lambda line: not line.startswith("ENV PATH=/usr"), instructions(c))] for c in (first, second)]
    assert below[0] == below[1] and "layers/cudnn-nccl" in below[0][-1]


def test_pythons_libraries_wait_where_cudas_are_conda_packages_too(project):
    """They would be moved into /usr/local/cuda with those."""
    files = project.plan("cu118-torch212").context.files
    assert b"/ncurses-" in files["layers/python/conda.txt"] and b"python-libraries" not in files["Dockerfile"]


def test_a_missing_file_or_stage_would_be_noticed(project):
    context = project.plan("cu121-torch241").context
    files = {name: text for name, text in context.files.items() if name != "layers/cudnn-nccl/wheels.txt"}
    files["Dockerfile"] = files["Dockerfile"].replace(b" AS fetch-apt\n", b" AS other\n")
    assert {"layers/cudnn-nccl/wheels.txt", "fetch-apt"} <= set(dangling(replace(context, files=files)))


def test_extensions_of_every_local_kind(project):
    wheel = project.write(*make_wheel("ready", "1.0"))
    old = {"path": project.extension("old"), "fix_flags": True, "apt": ["libglm-dev"]}
    project.matrix(TORCH | {"extensions": [old, f"./{wheel.name}"], "features": ["gl"], "apt": ["bc=1.07~a+1"]})
    context = project.plan().context
    assert dangling(context) == []
    assert "layers/compile-old/fix_flags.py" in context.files
    assert not any(line.endswith("AS compile-ready") for line in instructions(context))
    assert any(shlex.split(line)[-1] == "bc=1.07~a+1" for line in instructions(context))


def test_the_users_variables_stay_text(project):
    variables = {f"TEXT_{number}": text for number, text in enumerate(TEXTS)}
    project.matrix(TORCH | {"env": variables})
    lines = (re.fullmatch(r"ENV (TEXT_\d)=(.*)", line) for line in instructions(project.plan().context))
    assert {line[1]: unquoted(line[2]) for line in lines if line} == variables


@given(st.text(alphabet="\\\"'$ {}()`#a", max_size=12))
def test_docker_reads_a_quoted_value_back(text):
    assert unquoted(quoted(text)) == text


def test_an_extensions_recipe_stays_text_in_bash(project):
    variables = {f"TEXT_{number}": text for number, text in enumerate(TEXTS)}
    project.extension("ops/a b's $(touch ran)", distribution="ops")
    settings = {"subdirectory": "a b's $(touch ran)", "before": "echo 'one'; touch ran"}
    project.matrix(TORCH | {"extensions": [{"path": "./ops", "env": variables, **settings}]})
    project.write("recipe.sh", project.plan().context.files["layers/compile-ops/recipe.sh"])
    names = [*variables, *(f"imgbuild_{name}" for name in settings)]
    script = ". ./recipe.sh; printf '%s\\n' " + " ".join(f'"${name}"' for name in names)
    printed = subprocess.check_output(["bash", "-euc", script], encoding="utf-8")
    assert printed.splitlines() == [*TEXTS, *settings.values()]
    assert not (project.folder / "ran").exists()


def test_changing_one_extension_leaves_the_others_stage_and_files(project):
    def of_kept():
        planned = project.plan()
        files = {n: text for n, text in planned.context.files.items() if not re.search("changed|record|^Docker", n)}
        below = planned.context.files["Dockerfile"].partition(b"FROM toolchain AS compile-")[0]
        return planned.inputs, (below, stage(planned.context, "compile-kept"), files)

    project.matrix(TORCH | {"extensions": [project.extension("changed"), project.extension("kept")]})
    inputs, kept = of_kept()
    project.write("changed/kernel.cu", "// new")
    changed = {"path": "./changed", "apt": ["bc"], "env": {"A": "1"}, "fix_flags": True}
    project.matrix(TORCH | {"extensions": [changed, "./kept"]})
    assert of_kept()[0] != inputs
    assert of_kept()[1] == kept
    assert kept[1].startswith("FROM toolchain AS")


def test_a_fault_in_a_template_names_its_line(project):
    (project.use_checkout("copy") / "dockerfiles/wheel.j2").write_text("RUN true\nRUN {{ misspelt }}\n")
    with pytest.raises(Failed, match=r"wheel\.j2:2: cannot render: 'misspelt' is undefined"):
        fill("wheel.j2")
