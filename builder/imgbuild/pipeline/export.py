"""Completes a context with what has to be fetched or is the host's own, and writes it as a folder or a tar."""

import io
import os
import re
import shlex
import shutil
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from imgbuild.cell import DEFAULT_BASE
from imgbuild.engine.base import BOOTSTRAPPED, ensure_base
from imgbuild.engine.connect import connect
from imgbuild.errors import BadInput, Unavailable
from imgbuild.extensions.fetch import Fetched, SourcePin, fetch
from imgbuild.files import cache_dir, write_atomically
from imgbuild.lock.mirrors import Mirrors, find_mirrors, with_mirrors
from imgbuild.matrix.select import Selection
from imgbuild.pipeline.plan import Plan
from imgbuild.render.context import Source
from imgbuild.settings import Settings

Files = Mapping[str, bytes | Path]

_MARK = b"# Rendered by imgbuild."
_OWN_NAMES = {"Dockerfile", ".gitignore", "bin", "host", "layers", "tools"}
# A fixed time keeps a context, and with it the engine's cache, the same. A wheel cannot hold one before 1980.
_MTIME = 946684800


def fetch_source(plan: Plan, source: Source, settings: Settings) -> Fetched:
    locked = plan.lock.extension(source.name)
    return fetch(source.extension, with_mirrors(settings), SourcePin(locked.pin, locked.version))


def gather(plan: Plan, settings: Settings, *, no_cache: bool = False) -> Files:
    mirrors = find_mirrors(settings)
    files: dict[str, bytes | Path] = {**plan.context.files, **_host_files(mirrors)}
    if tools := plan.context.files.get("tools/tools.txt"):
        files["tools/micromamba"] = _micromamba(tools.decode(), mirrors, no_cache)
    for source in plan.context.sources:
        fetched = fetch_source(plan, source, settings)
        files |= {f"layers/{source.stage}/source/{name}": fetched.root / name for name in fetched.files}
    return files


def export(selection: Selection, plan: Plan, out: Path, notify: Callable[[str], None] = lambda _: None) -> Path:
    """Writes `out`/<id>/, whole or not at all."""
    folder = out / plan.cell.id
    _require_ours(folder)
    files = dict(gather(plan, selection.settings))
    if plan.cell.base == DEFAULT_BASE and selection.settings.pull == "never":
        lines = (f"ARG BASE={base}\n".encode() for base in (DEFAULT_BASE, _bootstrapped(selection, notify)))
        files["Dockerfile"] = plan.context.files["Dockerfile"].replace(next(lines), next(lines), 1)
    if re.search(rb"://[^/\s]*@", _host_files(find_mirrors(selection.settings))["host/env"]):
        notify(f"warning: {folder / 'host/env'} holds a mirror's login")
    files[".gitignore"] = b"# The host's mirrors, which may hold a password.\nhost/\n"
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out, prefix=".rendering-") as name:
            _write(files, Path(name, "new"))
            if folder.exists():
                folder.rename(Path(name, "old"))
            Path(name, "new").rename(folder)
    except OSError as error:
        raise BadInput(f"cannot write {folder}: {error.strerror}") from None
    return folder


def _require_ours(folder: Path) -> None:
    """Rendering replaces the whole folder."""
    try:
        names = {path.name for path in folder.iterdir()}
        rendered = "Dockerfile" in names and _MARK in (folder / "Dockerfile").read_bytes()
    except FileNotFoundError:
        return
    except OSError as error:
        raise BadInput(f"cannot write {folder}: {error.strerror}") from None
    if foreign := sorted(names - _OWN_NAMES if rendered else names):
        raise BadInput(f"{folder} holds {foreign[0]}, and imgbuild did not render it", "choose another --out")


def _bootstrapped(selection: Selection, notify: Callable[[str], None]) -> str:
    """With pulling off, the builder has to find the base on its engine."""
    try:
        engine = connect()
    except Unavailable:
        notify(f"pulling is off, so the base is {BOOTSTRAPPED}: any `imgbuild build` puts it on an engine")
        return BOOTSTRAPPED
    return ensure_base(engine, DEFAULT_BASE, "never", notify, find_mirrors(selection.settings).debian_mirror)


@contextmanager
def archive(files: Files) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        with tarfile.open(fileobj=file, mode="w", format=tarfile.GNU_FORMAT) as tar:
            for name, content in sorted(files.items()):
                _add(tar, name, content)
        file.seek(0)
        yield file


def _add(tar: tarfile.TarFile, name: str, content: bytes | Path) -> None:
    entry = tarfile.TarInfo(name)
    entry.mtime = _MTIME
    if isinstance(content, Path) and content.is_symlink():
        entry.type, entry.linkname = tarfile.SYMTYPE, os.readlink(content)
        tar.addfile(entry)
        return
    entry.mode = _mode(name, content)
    entry.size = len(content) if isinstance(content, bytes) else content.stat().st_size
    with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as stream:
        tar.addfile(entry, stream)


def _write(files: Files, folder: Path) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            shutil.copyfile(content, path, follow_symlinks=False)
        if not path.is_symlink():
            path.chmod(_mode(name, content))


def _mode(name: str, content: bytes | Path) -> int:
    if name == "host/env":
        return 0o600
    executable = content.startswith(b"#!") if isinstance(content, bytes) else content.stat().st_mode & 0o100
    return 0o755 if executable else 0o644


def _host_files(mirrors: Mirrors) -> dict[str, bytes]:
    """Files and not build arguments, which an image's history would keep."""
    bundle = "/imgbuild/host/ca.pem" if mirrors.ca_bundle else None
    variables = {
        "CONDA_CHANNEL": mirrors.conda_channel,
        "TORCH_INDEX": mirrors.torch_index,
        "UV_DEFAULT_INDEX": mirrors.pypi_index,
        "DEBIAN_MIRROR": mirrors.debian_mirror,
        "NETWORK_TIMEOUT": str(mirrors.timeout),
        **dict.fromkeys(("SSL_CERT_FILE", "MAMBA_SSL_VERIFY", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO"), bundle),
    }
    lines = [f"export {name}={shlex.quote(value)}\n" for name, value in variables.items() if value]
    certificates = {"host/ca.pem": mirrors.ca_bundle.read_bytes()} if mirrors.ca_bundle else {}
    return {"host/env": "".join(lines).encode(), **certificates}


def _micromamba(tools: str, mirrors: Mirrors, no_cache: bool) -> Path:
    """The one tool that the host fetches: a slim base has nothing that could unpack it."""
    file, _, sha256 = next(line for line in tools.splitlines() if "/micromamba-" in line).partition("#")
    program = cache_dir() / "micromamba" / sha256
    if no_cache or not program.is_file():
        from imgbuild.lock.conda import Conda

        with tempfile.TemporaryDirectory(prefix="imgbuild-") as folder:
            Conda(mirrors).unpack(file, sha256, Path(folder))
            write_atomically(program, Path(folder, "bin/micromamba").read_bytes(), 0o755)
    return program
