"""The compiler settings that a build file spells out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

ARCH_LIST = "TORCH_CUDA_ARCH_LIST"

Kind = Literal[
    "native",  # native code for an architecture: "8.6"
    "ptx",
    "virtual",  # an architecture that nvcc must know, but emits nothing for
    "detected",  # whichever GPU the build machine has
    "computed",  # architectures that only running the file would tell
    "std",  # as written: "-std=c++11" or "CMAKE_CXX_STANDARD 11"
    "overwrite",  # of TORCH_CUDA_ARCH_LIST
]
Setting = tuple[Kind, str]

_NUMBER = r"[1-9]\d{1,2}[af]?\b"
_TARGET = re.compile(rf"(sm|compute|lto)_({_NUMBER})")
_ARCH = re.compile(r"(?:(?<![\w-])-arch|--gpu-architecture)[=\s;]+[\"']?([\w$%{-]+)")
_CODE = re.compile(r"(?:\bcode=|(?<![\w-])-code[\s;]+|--gpu-code[\s;]+)([\w,\[\]\\\"'=]+)")
_VIRTUAL = re.compile(rf"(?<![\w-])arch=compute_({_NUMBER})")
_TEMPLATE = re.compile(r"(?<![a-z_])(compute|sm)_($|[{%$])")
_STD = re.compile(r"(?<![\w-])--?std[= ](?:c|gnu)\+\+\w\w\b|CMAKE_(?:CXX|CUDA)_STANDARD=\d\d\b")
_DEFINED_ARCHS = re.compile(r"-DCMAKE_CUDA_ARCHITECTURES(?::\w+)?=(\S*)")
_DRAFTS = {"98": 0, "0x": 11, "1y": 14, "1z": 17, "2a": 20, "2b": 23, "2c": 26}

# A condition that picks flags by toolkit, torch or GPU: its author has thought about which apply.
SELECTIVE = re.compile(r"version|_ver\b|major|minor|release|arch|capab|\bsm|compute|parrots|\d\.?\d", re.I)


@dataclass(frozen=True)
class Flag:
    """One compiler setting, and where it is written."""

    file: str
    line: int
    kind: Kind
    value: str = ""
    guarded: bool = False  # under a selective condition


def settings_in(text: str) -> Iterator[Setting]:
    """Those of a piece of command line."""
    yield from (("std", match[0]) for match in _STD.finditer(text))
    yield from (("virtual", _dotted(number)) for number in _VIRTUAL.findall(text))
    for value in _ARCH.findall(text):
        if target := _TARGET.fullmatch(value):
            yield "native" if target[1] == "sm" else "ptx", _dotted(target[2])
        elif value in ("native", "all", "all-major") or value[0] in "$%{":
            yield "detected" if value == "native" else "computed", ""
    for value in _CODE.findall(text):
        for prefix, number in _TARGET.findall(value):
            yield "ptx" if prefix == "compute" else "native", _dotted(number)
    for value in _DEFINED_ARCHS.findall(text):
        yield from cmake_archs(value)
    if _TEMPLATE.search(text):
        yield "computed", ""


def cmake_archs(text: str) -> Iterator[Setting]:
    """Those of a value of CUDA_ARCHITECTURES."""
    for word in re.findall(r"[^\s;\"']+", text) or [""]:
        if match := re.fullmatch(rf"({_NUMBER})(-real|-virtual)?", word):
            yield "ptx" if match[2] == "-virtual" else "native", _dotted(match[1])
        elif word.upper() != "OFF":
            yield "detected" if word == "native" else "computed", ""


def standard(flag: Flag) -> int:
    """17 for C++17 and for its draft; 0 for C++98."""
    level = flag.value[-2:]
    return _DRAFTS.get(level, int(level) if level.isdigit() else 99)


def _dotted(number: str) -> str:
    return re.sub(r"(\d[af]?)$", r".\1", number)
