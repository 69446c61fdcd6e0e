"""What each line of a project says, or strictly implies, about Python, CUDA and the frameworks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from urllib.parse import unquote

from imgbuild.compat.frameworks import FrameworkSpec, frameworks
from imgbuild.platforms import AMD64
from imgbuild.project import specs, tags
from imgbuild.project.model import Declarations, Dependency, Link, Place
from imgbuild.resolve import facts

Subject = str  # "python", "cuda" or a framework's name


class Priority(IntEnum):
    """How sure a constraint is. In a conflict the lowest wins, as the nearest to what torch loads."""

    FLAG = 0
    STATED = 1  # the package's own line; for CUDA, torch's build
    SELECTOR = 2  # picks torch's build: pytorch-cuda, an index, the runtime wheels, torchvision
    RUNTIME = 3  # cudatoolkit, cuda-version
    COMPILER = 4  # cuda-toolkit, cuda-nvcc
    CHANNEL = 5
    COMPANION = 6  # something else that was built for it


@dataclass(frozen=True)
class VersionConstraint:
    """A range for one subject, with the line that asks for it."""

    subject: Subject
    spec: str
    priority: Priority
    place: Place
    by: str  # the package, index or variable that makes it
    marker: str = ""
    conda: bool = False

    def __str__(self) -> str:
        through = f", from {self.by}" if self.by and self.by not in (self.subject, "pytorch") else ""
        return f"{label(self.subject)} {specs.shown(self.spec)} ({self.place}{through})"


def label(subject: Subject) -> str:
    return {"cuda": "CUDA", "python": "Python"}.get(subject, subject)


def _is_torch(item: Dependency) -> bool:
    return frameworks()["torch"].is_called(item.name)


# These packages carry the release's own number. cuBLAS, cuRAND, nvJitLink and the rest do not.
_RELEASE_NUMBERED = (
    (Priority.SELECTOR, re.compile(r"pytorch-cuda")),
    (Priority.RUNTIME, re.compile(r"cudatoolkit|cuda-(?:version|runtime|cudart|libraries)")),
    (Priority.COMPILER, re.compile(rf"cuda|cudatoolkit-dev|nvcc_{AMD64.conda}|cuda-(?:toolkit|compiler|nvrtc|cupti)")),
    (Priority.COMPILER, re.compile(r"cuda-(?:nvcc|cudart-|libraries-|minimal-build|tools).*")),
)
_RUNTIME_WHEEL = re.compile(r"nvidia-cuda-(?:runtime|nvrtc|cupti)(?:-cu\d\d)?|cuda-toolkit")
_COMPILER_WHEEL = re.compile(r"nvidia-cuda-nvcc(?:-cu\d\d)?")


def constraints_of(declarations: Declarations) -> list[VersionConstraint]:
    conda_torch = {item.conda for item in declarations.dependencies if _is_torch(item)} == {True}
    found = [
        VersionConstraint(subject, spec, priority, item.place, item.name, item.marker, item.conda)
        for item in declarations.dependencies
        if not tags.is_foreign_wheel(_address(item))
        for subject, spec, priority in _of_dependency(item, conda_torch)
    ]
    found += [constraint for link in declarations.links for constraint in _of_link(link, conda_torch)]
    found += [
        VersionConstraint("cuda", facts.cuda_for(archs), Priority.COMPANION, place, "TORCH_CUDA_ARCH_LIST")
        for place, archs in declarations.arch_lists
    ]
    return [constraint for constraint in found if constraint.spec]


def _address(item: Dependency) -> str:
    return unquote(item.url) or (item.path.name if item.path else "")


def _of_dependency(item: Dependency, conda_torch: bool) -> Iterator[tuple[Subject, str, Priority]]:
    if item.name in ("python", "python_abi"):
        yield "python", item.spec, Priority.STATED if item.name == "python" else Priority.COMPANION
        return
    # A repository's name says nothing sure about what it is built for; a wheel's whole address does.
    wheel = _address(item) if ".whl" in _address(item) else ""
    built_for = tags.cuda_in(item.build) or tags.cuda_in(wheel)
    yield "python", tags.python_in(item.build) if item.conda else tags.python_of_wheel(wheel), Priority.COMPANION
    if _is_torch(item):
        yield "torch", item.spec, Priority.STATED
        yield "cuda", built_for, Priority.STATED
    elif facts.framework_of(item.name) == "torch" or item.name == "libtorch":
        yield "torch", facts.torch_for(item.name, item.spec), Priority.SELECTOR
        yield "cuda", built_for, Priority.SELECTOR
    elif framework := facts.framework_of(item.name):
        own = Priority.SELECTOR if facts.is_companion(item.name) else Priority.STATED
        yield framework, facts.releases_with(framework, item.name, item.spec), own
        # A guest has no say in which build of torch a project gets.
        surety = Priority.COMPANION if frameworks()[framework].guest else Priority.SELECTOR
        yield "cuda", built_for or _named_cuda(item), surety
    elif alike := next((spec.name for spec in frameworks().values() if _has_number_of(spec, item)), None):
        yield alike, tags.minor_release(item.spec), Priority.COMPANION
    elif (priority := _release_priority(item, conda_torch)) and item.spec:
        yield "cuda", tags.minor_release(item.spec), priority
    else:
        yield "torch", tags.torch_in(item.build) or tags.torch_in(wheel), Priority.COMPANION
        yield "cuda", built_for or _named_cuda(item), Priority.COMPANION


def _has_number_of(framework: FrameworkSpec, item: Dependency) -> bool:
    return item.name in framework.numbered_alike and specs.within(item.spec, framework.numbered_alike[item.name])


def _release_priority(item: Dependency, conda_torch: bool) -> Priority | None:
    if not item.conda and _RUNTIME_WHEEL.fullmatch(item.name):
        # conda's torch loads none of these wheels: something else brought them.
        return Priority.COMPANION if conda_torch else Priority.SELECTOR
    if _COMPILER_WHEEL.fullmatch(item.name):
        return Priority.COMPILER
    return next((priority for priority, names in _RELEASE_NUMBERED if names.fullmatch(item.name)), None)


def _named_cuda(item: Dependency) -> str:
    """The CUDA in a package's name or extras: spconv-cu113, cupy-cuda12x, dgl-cuda11.1, jax[cuda12]."""
    if item.path or item.url:
        return ""
    return tags.cuda_in(" ".join((re.sub(r"(?<=\d)-(?=\d$)", ".", item.name), *item.extras)))


def _of_link(link: Link, conda_torch: bool) -> Iterator[VersionConstraint]:
    # The host is left out: it may hold credentials, and a name such as cu12.example.org.
    path = re.sub(r"^\w+://[^/]*", "", link.url).partition("?")[0]
    cuda, torch = tags.cuda_in(path), tags.torch_in(path)
    if link.kind == "channel":
        yield VersionConstraint("cuda", cuda, Priority.CHANNEL, link.place, "the channel label", conda=True)
        return
    for_torch = not torch and not conda_torch and re.search(r"/(?:whl|[\w-]*torch[\w-]*)/(?:\w+/)?cu\d+", path)
    yield VersionConstraint(
        "cuda", cuda, Priority.SELECTOR if for_torch else Priority.COMPANION, link.place, "the index"
    )
    yield VersionConstraint("torch", torch, Priority.COMPANION, link.place, "the index")


def other_accelerators(declarations: Declarations) -> Iterator[tuple[Place, str]]:
    """The lines that ask for a torch without CUDA, each with the build that it asks for."""
    for item in declarations.dependencies:
        if item.name == "cpuonly":
            yield item.place, "cpu"
        elif _is_torch(item) and (kind := tags.other_accelerator(f"{item.name} {item.build}")):
            yield item.place, kind
    for link in declarations.links:
        if found := re.search(r"/whl/(?:nightly/)?(cpu|rocm|xpu)", link.url):
            yield link.place, found[1]
