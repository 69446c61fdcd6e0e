"""Versions as people spell them. Each reader returns the rules' spelling; Node.read places its errors."""

import re

from imgbuild.compat.archs import parse_arch
from imgbuild.compat.versions import dotted
from imgbuild.redaction import shown

NO_FRAMEWORK = "none"

_N = r"(0|[1-9][0-9]{0,3})"
_PATCH = r"(?:\.(?:[0-9]{1,5}|[x*])){0,2}"


def _match(pattern: str, text: str, example: str) -> re.Match[str]:
    if match := re.fullmatch(pattern, text.strip().lower()):
        return match
    hints = ["several versions go in brackets: [a, b]"] if re.search(r"[,; ]", text.strip()) else []
    raise ValueError(f"{shown(text)} is not a version such as {example}", *hints)


def cuda(text: str) -> str:
    if re.fullmatch(r"(cu|cuda)?1[0-9]", text.strip().lower()):
        raise ValueError(f"{shown(text)} needs its minor version, as in 12.1")
    match = _match(rf"(?:cu|cuda[ -]?|v)?(?:({_N}\.{_N}){_PATCH}|(?P<digits>[1-9][0-9]{{1,2}}))", text, "12.1 or cu121")
    return match[1] or dotted(match["digits"])


def cudnn(text: str) -> str:
    match = _match(rf"(?:cudnn[ -]?|v)?{_N}(?:\.{_N}{_PATCH}|\.[x*])?", text, "9 or 9.1")
    return ".".join(filter(None, match.groups()))


def gcc(text: str) -> str:
    return _match(rf"(?:(?:gcc|g\+\+)[ -]?)?{_N}{_PATCH}", text, "11")[1]


def python(text: str) -> str:
    match = _match(rf"(?:py|cp|python ?)?(?:{_N}\.{_N}{_PATCH}|(3)([1-9][0-9]?))", text, "3.12")
    return ".".join(filter(None, match.groups()))


def framework(text: str) -> tuple[str, str | None]:
    """The version, of two parts or three, and the CUDA version that a suffix such as +cu121 names."""
    if text.strip().lower() == NO_FRAMEWORK:
        return NO_FRAMEWORK, None
    pattern = rf"(?:v|==)?{_N}\.{_N}(?:\.{_N}|\.[x*])?(?:\+(.+))?"
    *parts, build = _match(pattern, text, "2.4.1, 2.4 or 2.4.1+cu121").groups()
    if build and not re.fullmatch(r"cu[0-9]{2,3}", build):
        raise ValueError(f"{shown(text)} is not a CUDA build", "the suffix must be like +cu121, or left out")
    return ".".join(filter(None, parts)), build and cuda(build)


def archs(text: str) -> tuple[str, ...]:
    """One architecture, or several as TORCH_CUDA_ARCH_LIST and CUDAARCHS spell them."""
    return tuple(map(parse_arch, re.split(r"[;, ]+", text.strip(";, "))))
