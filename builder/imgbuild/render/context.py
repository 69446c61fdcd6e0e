"""A cell's Dockerfile and the small files beside it. Pure: the same cell and lock give the same bytes."""

import hashlib
import json
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from imgbuild.cell import Cell, Extension
from imgbuild.compat.catalog import cxx_standard
from imgbuild.compat.sources import Origins, sources
from imgbuild.files import shipped
from imgbuild.lock.model import Lock, Package
from imgbuild.render.templates import fill

_TOOLS = ("install-conda", "install-wheels", "cuda_home.py", "compile-bytecode", "write-early")
_LIST_NAMES = {"conda": "conda.txt", "pypi": "wheels.txt", "deb": "debs.txt"}
_FRAMEWORKS = ("torch", "mxnet", "jittor")
# They hold most of a Python's files, and seldom change: two cells share their lowest layer only if these agree.
_OF_EVERY_PYTHON = ("ncurses", "tk")

Layer = dict[str, list[Package]]  # by source


@dataclass(frozen=True)
class Source:
    """An extension as the templates see it."""

    extension: Extension
    stage: str
    parent: str
    requires: tuple[Package, ...]

    @property
    def name(self) -> str:
        return self.extension.name

    @property
    def apt(self) -> tuple[str, ...]:
        return self.extension.apt

    @property
    def compiled(self) -> bool:
        return self.extension.kind != "wheel"


@dataclass(frozen=True)
class Context:
    files: Mapping[str, bytes]
    sources: tuple[Source, ...] = ()  # their files are fetched only for a build; the lock pins them

    @property
    def digest(self) -> str:
        hashes = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        return hashlib.sha256(json.dumps(hashes, sort_keys=True).encode()).hexdigest()

    def ending_with(self, template: str, **values: object) -> "Context":
        dockerfile = self.files["Dockerfile"] + fill(template, **values).encode()
        return Context({**self.files, "Dockerfile": dockerfile}, self.sources)


def render(cell: Cell, lock: Lock, manifest: Mapping[str, Any]) -> Context:
    found = sources(cell)
    built_from, extensions = _sources(cell, lock)
    layers = _layers(lock)
    dockerfile = fill(
        "Dockerfile.j2",
        cell=cell,
        sources=found,
        layers=layers,
        ahead=[name for name, layer in layers.items() if _can_go_ahead(layer)],
        # Before 3.0, Triton does not import without torch, so the result could not be checked in its step.
        strip_triton=any(
            p.name == "triton" and not p.version.startswith("2.") for p in lock.layer("framework", "pypi")
        ),
        built_from=built_from,
        extensions=extensions,
        framework_stage=_stage_after(built_from),
        **_variables(cell, found),
    )
    files = {"Dockerfile": dockerfile, **_scripts(cell, found, layers), **_lists(layers)}
    files |= {
        "layers/record/manifest.json": json.dumps(manifest, indent=2) + "\n",
        "layers/record/lock.json": lock.dumps(),
        "layers/record/pins.txt": "".join(f"{pin}\n" for pin in (*found.pins, *_user_pins(cell))),
    }
    for source in (*built_from, *extensions):
        files |= _source_files(cell, source)
    return Context({name: files[name].encode() for name in sorted(files)}, (*built_from, *extensions))


def _layers(lock: Lock) -> dict[str, Layer]:
    """The lock's packages, regrouped so that each large download has other work beside it."""
    # Where NVIDIA's libraries are conda packages, all that /opt/python holds by then is taken for CUDA's.
    from_wheels = {p.source for p in lock.packages if p.layer in ("libraries", "cudnn", "nccl")} == {"pypi"}
    layers: dict[str, Layer] = {}
    for package in lock.packages:
        name = package.layer
        if name in ("cudnn", "nccl"):
            name = "cudnn-nccl"
        elif name == "framework" and package.source == "pypi" and not package.name.startswith(_FRAMEWORKS):
            name = "dependencies"
        elif name == "python" and package.name in _OF_EVERY_PYTHON and from_wheels:
            name = "python-libraries"
        if name != "build":
            layers.setdefault(name, {}).setdefault(package.source, []).append(package)
    return layers


def _can_go_ahead(layer: Layer) -> bool:
    """Wheels are fetched ahead with another Python than the cell's, so a source archive could not be built."""
    return "pypi" in layer and all(wheel.build != "sdist" for wheel in layer["pypi"])


def _variables(cell: Cell, found: Origins) -> dict[str, object]:
    site_packages = f"/opt/python/lib/python{cell.python}/site-packages"
    prefixes = [f"{site_packages}/torch/share/cmake"] if cell.torch else []
    major = int(cell.cuda.split(".")[0])
    return {
        "site_packages": site_packages,
        "system": [f"g++-{cell.gcc}" if found.gcc == "apt" else "binutils", "make", "git", "ca-certificates"],
        # conda-forge's torch keeps its CMake files in the prefix itself.
        "cmake_prefixes": [*prefixes, *(["/opt/python"] * (found.framework == "conda")), "/usr/local/cuda"],
        "sm": [arch.replace(".", "") for arch in cell.archs],
        # A driver serves later minors of its major only from CUDA 11 on.
        "cuda_floor": f"{major}.0" if major >= 11 else cell.cuda,
    }


def _user_pins(cell: Cell) -> list[str]:
    from packaging.requirements import Requirement

    wanted = map(Requirement, cell.extras.packages)
    return [f"{r.name}{r.specifier}" + (f"; {r.marker}" if r.marker else "") for r in wanted if r.specifier]


def _sources(cell: Cell, lock: Lock) -> tuple[list[Source], list[Source]]:
    def source(extension: Extension, parent: str) -> Source:
        names = lock.extension(extension.name).requires
        requires = tuple(p for p in lock.packages if p.layer in ("packages", "build") and p.name in names)
        return Source(extension, f"compile-{extension.name}", parent, requires)

    built_from: list[Source] = []
    for extension in cell.extras.build_from:
        built_from.append(source(extension, _stage_after(built_from)))
    return built_from, [source(extension, _stage_after(built_from)) for extension in cell.extras.extensions]


def _stage_after(built_from: list[Source]) -> str:
    return f"with-{built_from[-1].name}" if built_from else "toolchain"


def _script(name: str) -> str:
    return (shipped() / "dockerfiles" / "scripts" / name).read_text("utf-8")


def _scripts(cell: Cell, found: Origins, layers: Mapping[str, Layer]) -> dict[str, str]:
    """Only those that the cell runs, so that a change to another does not rebuild it."""
    places = [f"tools/{name}" for name in _TOOLS]
    places += ["bin/install-apt", "layers/python/install-python", "layers/record/record.py"]
    if found.nvcc != "base":
        places += [f"layers/nvcc/nvcc-{found.nvcc}"]
    wanted = {
        "layers/nvcc/nvcc.profile": found.nvcc in ("conda", "debian"),
        "layers/nvcc/nvcc-conda": found.nvcc == "pypi",
        "layers/gcc/gcc-conda": found.gcc == "conda",
        "layers/features/nvcc-conda": "conda" in layers.get("features", ()),
        "bin/10_nvidia.json": "gl" in cell.extras.features,
        "bin/install_extension.py": bool(cell.extras.extensions or cell.extras.build_from),
    }
    places += [place for place, needed in wanted.items() if needed]
    tools = (shipped() / "dockerfiles" / "tools.txt").read_text("utf-8")
    return {place: _script(place.rpartition("/")[2]) for place in places} | {"tools/tools.txt": tools}


def _lists(layers: Mapping[str, Layer]) -> dict[str, str]:
    return {
        f"layers/{name}/{_LIST_NAMES[source]}": _lines(packages)
        for name, layer in layers.items()
        for source, packages in layer.items()
    }


def _lines(packages: Iterable[Package]) -> str:
    return "".join(
        f"{p.name}=={p.version} --hash=sha256:{p.sha256}\n" if p.source == "pypi" else f"{p.file}#{p.sha256}\n"
        for p in packages
    )


def _source_files(cell: Cell, source: Source) -> dict[str, str]:
    if not source.compiled:
        return {}
    folder = f"layers/{source.stage}"
    files = {
        f"{folder}/build-extension": _script("build-extension"),
        f"{folder}/recipe.sh": _recipe(cell, source),
    }
    if source.extension.fix_flags:
        files[f"{folder}/fix_flags.py"] = _script("fix_flags.py")
    if source.requires:
        files[f"layers/requires-{source.name}/wheels.txt"] = _lines(source.requires)
    return files


def _recipe(cell: Cell, source: Source) -> str:
    extension = source.extension
    variables = {}
    if cell.torch and extension.name == "torch":
        # Left alone, torch names itself after its commit, and compiles its tests and a second NCCL.
        variables = {
            "PYTORCH_BUILD_VERSION": cell.torch,
            "PYTORCH_BUILD_NUMBER": "1",
            "BUILD_TEST": "0",
            "USE_SYSTEM_NCCL": "1",
        }
    settings = {
        "imgbuild_subdirectory": extension.subdirectory or ".",
        "imgbuild_before": extension.before or "",
        "imgbuild_std": str(cxx_standard(cell)) if extension.fix_flags else "",
    }
    exports = [f"export {name}={shlex.quote(value)}\n" for name, value in (variables | dict(extension.env)).items()]
    return "".join([*exports, *(f"{name}={shlex.quote(value)}\n" for name, value in settings.items())])
