"""Locking a source archive never runs its code on this host."""

import subprocess

import pytest

from imgbuild.errors import BadInput, Failed, Unavailable
from imgbuild.lock.guard import inert_python
from imgbuild.lock.model import loads
from imgbuild.lock.store import update
from imgbuild.matrix.select import select

IN_TREE = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
STATIC = '[project]\nname = "old"\nversion = "2.0"\ndependencies = ["dep"]\noptional-dependencies.x = ["more"]\n'
OLD = "Metadata-Version: 1.1\nName: old\nVersion: 2.0\n"


@pytest.fixture
def trap(tmp_path):
    """Code that leaves a file behind, which no test may end with."""
    yield f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def opaque(indexes, trap):
    """Publishes `old` 2.0 with no static metadata, above a wheel that a resolver must not fall back to."""
    indexes.wheel("old", "1.0")
    indexes.wheel("dep", "1.0")
    indexes.wheel("more", "1.0")
    return lambda files=(): indexes.sdist("old", "2.0", files={"PKG-INFO": OLD, "setup.py": trap, **dict(files)})


def added(reader=None, upgrade=False):
    selection = select()
    path, _ = update(selection, selection.only(), upgrade=upgrade, read_archive=reader)
    return {package.name: package.version for package in loads(path.read_bytes(), path).layer("packages")}


@pytest.mark.parametrize("form", ["setup.py", "in-tree backend", "build requirement"])
def test_without_a_reader_the_error_names_the_package(project, add, indexes, opaque, trap, form):
    indexes.wheel("tool", "1.0", files={"tool.py": trap, "tool.pth": f"import os; {trap}"})
    forms = {
        "in-tree backend": {"pyproject.toml": IN_TREE, "backend.py": trap},
        "build requirement": {"pyproject.toml": '[build-system]\nrequires = ["tool"]\nbuild-backend = "tool"\n'},
    }
    opaque(forms.get(form, {}))
    add(packages=["old"])
    with pytest.raises(Unavailable, match=r"old 2\.0 .* only by running its code, which needs an engine\n.*wheel"):
        added()
    assert "/simple/tool/" not in indexes.requests


@pytest.mark.parametrize("parent", ["wheel", "archive"])
@pytest.mark.parametrize("marker", ["", " ; os_name == 'posix'"])
def test_an_archive_behind_a_url_is_refused(add, indexes, opaque, parent, marker):
    requirement = f"old @ {indexes.url}/files/{opaque()}{marker}"
    if parent == "wheel":
        indexes.wheel("top", "1.0", [requirement])
    else:
        indexes.sdist("top", "1.0", files={"PKG-INFO": f"Metadata-Version: 2.1\nRequires-Dist: {requirement}\n"})
    add(packages=["top"])
    with pytest.raises(BadInput, match="URL"):
        added()


@pytest.mark.parametrize(
    "files",
    [
        {"src/old.egg-info/PKG-INFO": OLD, "src/old.egg-info/requires.txt": "dep\n[:os_name=='nt']\nno\n[x]\nmore\n"},
        {"PKG-INFO": f"{OLD}Requires-Dist: dep\nRequires-Dist: more; extra == 'x'\n"},
        {"pyproject.toml": STATIC},
    ],
    ids=["egg-info", "PKG-INFO", "pyproject.toml"],
)
def test_static_metadata_needs_no_engine(add, opaque, files):
    opaque(files)
    add(packages=["old"])
    assert added() == {"old": "2.0", "dep": "1.0"}
    add(packages=["old[x]"])
    assert added() == {"old": "2.0", "dep": "1.0", "more": "1.0"}


def test_a_dependency_that_has_only_an_archive_holds_nothing_back(add, indexes, opaque):
    opaque({"old.egg-info/PKG-INFO": OLD})
    indexes.wheel("config", "1.0")
    indexes.wheel("config", "2.0", ["old==2.*"])
    add(packages=["config"])
    assert added() == {"config": "2.0", "old": "2.0"}


def test_the_rest_is_read_in_the_cell_once(add, base, opaque):
    opaque({"vendored.egg-info/PKG-INFO": "Name: vendored\n"})
    calls = []

    def reader(cell, core, fetched):
        calls.append((cell.python, set(core), "setup.py" in fetched.files))
        return f"{OLD}Requires-Dist: dep\n"

    add(packages=["old"])
    assert added(reader) == added(reader, upgrade=True) == added(upgrade=True) == {"old": "2.0", "dep": "1.0"}
    assert calls == [("3.12", set(base.packages), True)]
    add(packages=["old"], python="3.11")
    added(reader)
    assert [call[0] for call in calls] == ["3.12", "3.11"]


def test_an_archive_may_need_the_cells_python_and_not_the_hosts(add, indexes, opaque):
    static = '[project]\nname = "old"\nrequires-python = "==3.12.*"\ndynamic = ["version", "dependencies"]\n'
    indexes.requires_python[opaque({"pyproject.toml": static, "old.egg-info/PKG-INFO": OLD})] = "==3.12.*"
    add(packages=["old"])
    assert added() == {"old": "2.0"}


@pytest.mark.parametrize("kind", [Unavailable, Failed])
def test_a_readers_failure_keeps_its_cause_and_exit_code(add, opaque, kind):
    def reader(*_):
        raise kind("the cause", "its hint")

    opaque()
    add(packages=["old"])
    with pytest.raises(kind, match=r"old 2\.0 .* needs an engine\n  the cause\n  its hint\n"):
        added(reader)


def test_an_archive_that_imports_the_framework_is_an_extension(add, opaque, trap):
    opaque({"setup.py": f"{trap}from torch.utils import cpp_extension\n", "old.egg-info/PKG-INFO": OLD})
    add(packages=["old"])
    with pytest.raises(BadInput, match=r"its setup\.py imports torch\n  list it under `extensions:`"):
        added()


@pytest.mark.parametrize("flags", [["-c"], ["-I", "-B", "-c"], ["-I", "-m", "timeit"]])
def test_the_python_that_uv_gets_refuses_what_it_does_not_recognise(project, trap, flags):
    done = subprocess.run([inert_python("3.12"), *flags, f"# get_interpreter_info\n{trap}"], capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"imgbuild lets uv run no code on this host\n")
