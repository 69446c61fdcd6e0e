"""A local folder, pinned by the content that a build needs."""

import hashlib
import os
import posixpath
import re
import stat
from pathlib import Path

from imgbuild import files
from imgbuild.cell import Extension
from imgbuild.errors import BadInput
from imgbuild.extensions.fetched import Fetched, SourcePin
from imgbuild.project.dockerignore import DockerIgnore
from imgbuild.project.tree import list_files, read_text, sha256

_DEBRIS_FOLDER = re.compile(
    r"\.(git|hg|svn|bzr|jj|eggs|tox|nox|hypothesis|ipynb_checkpoints|(mypy|ruff|pytest)_cache)"
    r"|__pycache__|CMakeFiles|.*\.egg-info"
)
# A lib*.so with no Python tag may be a vendored library that the extension links, so it stays.
_DEBRIS_FILE = re.compile(
    r"\.git|\.DS_Store|\.ninja_(log|deps)|CMakeCache\.txt|.*\.(o|o\.d|pyc|pyo|pyd|whl)"
    r"|.*\.(cpython-[\w-]+|abi3)\.so|(?!lib).*\.so"
)
_BUILD_OUTPUT = ("build", "dist", "_skbuild", "wheelhouse")
_LOCK_START = re.compile(r'\s*\{\s*"version":\s*\d+,\s*"inputs":')


def read(extension: Extension) -> Fetched:
    root = Path(extension.location)
    if not os.path.isdir(root):
        problem = "is not a folder" if os.path.exists(root) else "does not exist"
        raise BadInput(f"extension {extension.name}: {root} {problem}")
    names = source_files(root, extension.subdirectory)
    digest = hashlib.sha256()
    for name in names:
        digest.update(os.fsencode(f"{name}\0{_fingerprint(root / name)}\0"))
    return Fetched(SourcePin(digest.hexdigest()), root, names)


def source_files(root: Path, subdirectory: str | None = None) -> tuple[str, ...]:
    ignore_file = root / ".dockerignore"
    # That of a fetched project was written for its own Dockerfile, not for imgbuild.
    applies = os.path.isfile(ignore_file) and not root.is_relative_to(files.cache_dir())
    ignore = DockerIgnore.parse(read_text(ignore_file) if applies else "")
    tops = ("", posixpath.normpath(subdirectory or "."))
    ours = (files.data_dir(), files.cache_dir())

    def skip(name: str, is_dir: bool) -> bool:
        parent, base = posixpath.split(name)
        if ignore.ignores(name, is_dir):
            return True
        if not is_dir:
            return bool(_DEBRIS_FILE.fullmatch(base)) or _is_imgbuilds(root, name)
        output = parent in tops and base in _BUILD_OUTPUT
        path = root / name
        return output or bool(_DEBRIS_FOLDER.fullmatch(base)) or path in ours or _is_environment(path)

    return list_files(root, skip)


def _is_environment(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))


def _is_imgbuilds(root: Path, name: str) -> bool:
    """The matrix and its locks. If they counted, writing a lock would make that lock stale."""
    if name == "matrix.yaml":
        return True
    if not name.endswith((".yaml", ".yml", ".json", ".partial")) or not os.path.isfile(root / name):
        return False
    path = root / name
    if path.suffix in (".yaml", ".yml"):
        return path.stem == "matrix" and bool(re.search(r"^cells:", read_text(path), re.M))
    if path.parent.name != "locks":
        return False
    beside_matrix = os.path.isfile(path.parent.parent / "matrix.yaml")
    return beside_matrix or path.suffix == ".partial" or bool(_LOCK_START.match(read_text(path)))


def _fingerprint(path: Path) -> str:
    try:
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            return f"link {os.readlink(path)}"
        return f"{'program' if mode & stat.S_IXUSR else 'file'} {sha256(path)}"
    except OSError as error:
        raise files.unreadable(path, error) from error
