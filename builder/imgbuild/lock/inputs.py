"""What a lock is made from, and whether it still is."""

from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from imgbuild.cell import Cell, Extension
from imgbuild.compat.sources import sources
from imgbuild.lock.model import Lock
from imgbuild.lock.names import is_replaced, python_versions


def core_inputs(cell: Cell) -> dict[str, Any]:
    found = sources(cell)
    return {
        "cuda": cell.cuda,
        "nvcc": cell.nvcc,
        "cudnn": cell.cudnn,
        "framework": cell.framework and f"{cell.framework.name} {cell.framework.version}",
        "gcc": cell.gcc,
        "python": cell.python,
        "glibc": found.glibc,
        "from": {
            "nvcc": found.nvcc,
            "libraries": found.libraries,
            "gcc": found.gcc,
            "framework": found.framework,
        },
        "replaced": [source.name for source in cell.extras.build_from],
    }


def inputs(cell: Cell) -> dict[str, Any]:
    return core_inputs(cell) | {
        "packages": sorted(cell.extras.packages),
        "features": sorted(set(cell.extras.features) - {"gl"}),
        "extensions": {extension.name: extension_inputs(extension) for extension in compiled(cell)},
    }


def extension_inputs(extension: Extension) -> dict[str, Any]:
    from imgbuild.extensions.fetch import public_location

    return {
        # A folder is known by its content, so that a lock holds wherever the project is checked out.
        extension.kind: None if is_local(extension) else public_location(extension),
        "ref": extension.ref,
        "subdirectory": extension.subdirectory,
        "requires": sorted(extension.requires),
    }


def compiled(cell: Cell) -> tuple[Extension, ...]:
    return (*cell.extras.build_from, *cell.extras.extensions)


def is_local(extension: Extension) -> bool:
    return extension.kind in ("path", "wheel")


def same_core(lock: Lock, cell: Cell) -> bool:
    same = all(lock.inputs.get(key) == value for key, value in core_inputs(cell).items())
    return same and not _unmet(lock, cell)


def _unmet(lock: Lock, cell: Cell) -> list[str]:
    """The rules may have gained a companion pin since the lock was made, and a merge may have lost a line."""
    found, versions = sources(cell), python_versions(lock.packages)
    unmet = [] if any(package.name == "python" for package in lock.packages) else ["python"]
    for text in (*found.requirements, *found.pins):
        wanted = Requirement(text)
        name = canonicalize_name(wanted.name)
        if name in versions:
            met = wanted.specifier.contains(versions[name], prereleases=True)
        else:
            met = text in found.pins or is_replaced(cell, name)
        unmet += [] if met else [text]
    return unmet


def changes(lock: Lock, cell: Cell) -> list[str]:
    """What differs from when the lock was made. Offline."""
    changed = [key for key, value in inputs(cell).items() if lock.inputs.get(key) != value]
    changed = changed or [f"the requirement {text}" for text in _unmet(lock, cell)]
    pins = {extension.name: extension.pin for extension in lock.extensions}
    for extension in () if changed else compiled(cell):
        from imgbuild.extensions.fetch import content_pin

        if extension.name not in pins or (is_local(extension) and content_pin(extension) != pins[extension.name]):
            changed.append(f"the content of {extension.name}")
    return changed
