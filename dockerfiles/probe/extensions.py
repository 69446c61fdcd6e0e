"""The extensions that were compiled into the image."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import importlib
import importlib.util
import multiprocessing
import operator
import os
import re
from pathlib import Path
from typing import Callable

from . import archs, driver, installed, shell
from .expected import RECORDS, Expected, record
from .outcome import Failed, Skipped, require


def check(name: str, load_framework: Callable[[], object], cell: Expected) -> str:
    metadata = _metadata(name)
    files = installed.files(metadata)
    # What auditwheel bundles in NAME.libs/ is loaded by the modules, through their RPATH.
    binaries = [f for f in files if re.search(r"\.so(\.\d+)*$", f.name) and not f.parts[0].endswith(".libs")]
    if not binaries and any(file.suffix == ".cu" for file in files):
        raise Skipped(f"{name} has CUDA sources and no compiled module: it compiles at its first use")
    require(binaries, f"{name} is CPU-only: it installed no compiled module")
    # Taken together, since some projects (tiny-cuda-nn) make one module for each architecture.
    code = functools.reduce(operator.or_, (archs.inspect(metadata.parent / file) for file in binaries))
    archs.require_native(name, code, cell)
    load_framework()
    driver.provide()
    for file in binaries:
        _load_apart(metadata.parent, file, binaries)
    return f"loaded {', '.join(map(_module_name, binaries))}; {code}"


def _metadata(name: str) -> Path:
    entry = record(f"extensions/{name}.json")
    require(entry, f"{name} is not in this image: there is no {RECORDS}/extensions/{name}.json")
    metadata = installed.distributions().get(installed.normal(entry["distribution"]))
    if metadata is None:
        raise Failed(f"{entry['distribution']} is not installed")
    return metadata


def _module_name(file: Path) -> str:
    return ".".join([*file.parent.parts, file.name.split(".")[0]])


def _load_apart(site: Path, file: Path, siblings: list[Path]) -> None:
    """Loads a library in a fork, since the CPU and CUDA libraries of one project may register the same operators."""
    complaint = Path("complaint.txt").absolute()

    def attempt() -> None:
        try:
            _load(site, file, siblings)
        except Exception as error:
            complaint.write_text(f"{type(error).__name__}: {error}", encoding="utf-8")
            os._exit(1)

    process = multiprocessing.get_context("fork").Process(target=attempt)
    process.start()
    process.join()
    if process.exitcode:
        crash = f"the process {shell.ending(process.exitcode)}"
        raise Failed(f"{file} does not load: {complaint.read_text('utf-8') if complaint.exists() else crash}")


def _open(site: Path, file: Path, siblings: list[Path]) -> ctypes.CDLL:
    """Opens a library, without its package where possible: a package's own import may insist on a GPU."""
    try:
        return ctypes.CDLL(str(site / file))
    except OSError as error:
        # A package may load what a library needs by hand, as torchaudio does.
        others = [other for other in siblings if other != file]
        needed = [other for other in others if str(error).startswith(f"{other.name}: cannot open")]
        if needed:
            _open(site, needed[0], others)
            return _open(site, file, [other for other in others if other != needed[0]])
        with contextlib.suppress(Exception):  # The library's own error says more.
            importlib.import_module(file.parts[0])
        return ctypes.CDLL(str(site / file))


def _load(site: Path, file: Path, siblings: list[Path]) -> None:
    name, library = _module_name(file), _open(site, file, siblings)
    spec = importlib.util.spec_from_file_location(name, site / file)
    if not hasattr(library, f"PyInit_{name.split('.')[-1]}") or spec is None or spec.loader is None:
        return  # A library for torch.ops.load_library, which is this very dlopen.
    try:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
    except SystemError as error:
        # Such libraries may have a PyInit that only returns NULL, to satisfy the linker on Windows.
        if "without raising an exception" not in str(error):
            raise
    except ImportError:
        importlib.import_module(name)  # It may use types that a sibling module registers.
