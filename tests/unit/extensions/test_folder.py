import hashlib
import os
import shutil
import zipfile

import pytest

from imgbuild.cell import Extension
from imgbuild.errors import BadInput, Failed
from imgbuild.extensions.fetch import SourcePin, fetch
from imgbuild.extensions.metadata import Declared, declared
from imgbuild.lock.model import Lock
from imgbuild.settings import Settings

SOURCES = dict.fromkeys(
    ["setup.py", "src/a.cu", "src/build/b.h", "locks/spin.cuh", "vendor/libsdk.so", "mesh.obj", "é x.txt"],
    "x",
)


def local(path, kind="path", **fields):
    return Extension("ops", kind, str(path), **fields)


def content_pin(extension):
    return fetch(extension, Settings()).pin.pin


def test_debris_is_neither_sent_nor_pinned(write):
    folder = write(SOURCES)
    before = content_pin(local(folder))
    debris = """.git/HEAD vendor/.git build/a.txt dist/a.tar.gz out/a.whl
        src/ops.egg-info/PKG-INFO src/__pycache__/a.pyc src/a.o
        ops/_C.so libops.cpython-312-x86_64-linux-gnu.so env/pyvenv.cfg env/lib/a.py conda/conda-meta/history
        matrix.yaml locks/cu121-torch241.json"""
    write(dict.fromkeys(debris.split(), ""))
    write({"ci/matrix.yaml": "version: 1\ncells: []\n", "gpu/locks/cell.json": Lock({}, ()).dumps()})
    os.mkfifo(folder / "pipe")
    os.utime(folder / "setup.py", (0, 0))
    fetched = fetch(local(folder), Settings())
    assert (fetched.pin, fetched.root, fetched.files) == (SourcePin(before), folder, tuple(sorted(SOURCES)))


def test_imgbuilds_home_may_be_inside_the_folder(write, monkeypatch):
    folder = write(SOURCES | {"home/logs/build.log": ""})
    monkeypatch.setenv("IMGBUILD_HOME", str(folder / "home"))
    assert fetch(local(folder), Settings()).files == tuple(sorted(SOURCES))


def test_the_pin_is_the_same_anywhere(write, tmp_path):
    folder = write(SOURCES)
    assert content_pin(local(shutil.copytree(folder, tmp_path / "copy"))) == content_pin(local(folder))


@pytest.mark.parametrize(
    "change",
    [
        lambda path: path.write_text("y"),
        lambda path: path.chmod(0o755),
        lambda path: path.rename(path.with_name("b.cu")),
        lambda path: (path.unlink(), path.symlink_to("../setup.py")),
    ],
    ids=["bytes", "mode", "name", "link"],
)
def test_a_change_breaks_the_lock(write, change):
    folder = write(SOURCES)
    locked = SourcePin(content_pin(local(folder)))
    assert fetch(local(folder), Settings(), locked).pin == locked
    change(folder / "src/a.cu")
    with pytest.raises(Failed, match="changed since it was locked"):
        fetch(local(folder), Settings(), locked)


def test_links_are_listed_and_never_followed(write):
    folder = write({"setup.py": ""})
    (folder / "loop").symlink_to(".")
    (folder / "dangling").symlink_to("nothing")
    assert fetch(local(folder), Settings()).files == ("dangling", "loop", "setup.py")


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ("# misc\n*.md", "misc/a.md misc/keep/b.txt"),
        ("\ufeff**/*.md\r\n", "misc/keep/b.txt"),
        ("**.md", "misc/keep/b.txt"),
        ("/misc/", "a.md"),
        ("./misc\n!misc/keep/*.txt", "a.md misc/keep/b.txt"),
        ("*\n!setup.py\n!**/b.txt", "misc/keep/b.txt"),
        ("keep", "a.md misc/a.md misc/keep/b.txt"),
    ],
)
def test_dockerignore(write, rules, kept):
    folder = write(dict.fromkeys(["setup.py", "a.md", "misc/a.md", "misc/keep/b.txt"], "") | {".dockerignore": rules})
    assert set(fetch(local(folder), Settings()).files) - {".dockerignore", "setup.py"} == set(kept.split())


def test_a_subdirectory_sends_the_whole_root_without_its_own_build(write):
    folder = write({"include/a.h": "", "python/setup.py": "", "python/build/a.txt": ""})
    assert fetch(local(folder, subdirectory="./python/"), Settings()).files == (
        "include/a.h",
        "python/setup.py",
    )


def test_a_before_command_may_write_the_setup_py(write):
    folder = write({"setup.py.in": ""})
    assert fetch(local(folder, before="cp setup.py.in setup.py"), Settings()).files == ("setup.py.in",)


@pytest.mark.parametrize(
    ("kind", "name", "said"),
    [
        ("path", "gone", "does not exist"),
        ("path", "setup.py", "not a folder"),
        ("path", ".", r"no setup\.py(?s:.*)\.dockerignore"),
        ("wheel", "gone-1-py3-none-any.whl", "No such file"),
        ("wheel", "text-1-py3-none-any.whl", "not a wheel"),
    ],
)
def test_bad_input_is_named(write, kind, name, said):
    folder = write({"setup.py": "", ".dockerignore": "*.py", "text-1-py3-none-any.whl": "text"})
    with pytest.raises(BadInput, match=said):
        fetch(local(folder / name, kind), Settings())


def test_a_wheel(tmp_path):
    path = tmp_path / "my_ops-1.0+cu121-py3-none-any.whl"
    metadata = "Name: my_ops\nRequires-Dist: numpy\nRequires-Dist: pytest; extra == 'test'\n"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("my_ops/vendored-1.dist-info/METADATA", "Name: vendored\n")
        archive.writestr("my_ops-1.0.dist-info/METADATA", metadata)
    fetched = fetch(local(path, "wheel"), Settings())
    assert fetched.pin == SourcePin(hashlib.sha256(path.read_bytes()).hexdigest(), "1.0+cu121")
    assert (fetched.root, fetched.files) == (tmp_path, (path.name,))
    assert declared(fetched, local(path, "wheel")) == Declared("my_ops", (), ("numpy",))
    with pytest.raises(BadInput, match="not named like a wheel"):
        content_pin(local(path.rename(tmp_path / "ops.whl"), "wheel"))


def test_what_is_large_and_still_counted_gets_a_warning(write):
    folder = write({"setup.py": "open('table.bin')", "table.bin": "", "other.bin": ""})
    assert fetch(local(folder), Settings()).warnings == ()
    os.truncate(folder / "table.bin", 100 << 20)
    os.truncate(folder / "other.bin", 100 << 20)
    (warning,) = fetch(local(folder), Settings()).warnings
    assert warning.startswith("table.bin counts as source and has 100 MB")
    assert warning.endswith(str(folder / ".dockerignore"))
