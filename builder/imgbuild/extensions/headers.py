"""Includes of torch's TH and THC headers, which went in 1.11.

Sources: pytorch/pytorch issue 73520, and the file lists of the CUDA wheels of torch 2.4.1 and 2.14.1.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from packaging.version import Version

from imgbuild.extensions.warning import SourceWarning
from imgbuild.project.tree import read_text

SOURCES = (".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hh", ".hpp", ".cuh")
_REMOVED_IN = Version("1.11")
_KEPT = ("THC/THCAtomics.cuh", "THC/THCDeviceUtils.cuh")
_FIX = (
    "include <ATen/cuda/CUDAContext.h> instead, drop THCState, and use C10_CUDA_CHECK for THCudaCheck;"
    " or choose a cell with torch below 1.11"
)

_INCLUDE = re.compile(r'include\s*[<"]((?:THC?/\w+|THC[A-Z]\w*|THC)\.(?:h|hpp|cuh))[>"]')
_STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?(?:\*/|\Z)', re.S)
_DIRECTIVE = re.compile(r"\s*#\s*(\w+)(.*)")
_SELECTIVE = re.compile(r"VERSION|TORCH|PARROTS|THC|__has_include|^\s*0\s*$")


def removed_headers(folder: Path, names: list[str], own: set[str], torch: str) -> Iterator[SourceWarning]:
    """Warns of each such include. `own` are the base names of the project's files, which may hold a header's copy."""
    if Version(torch) < _REMOVED_IN:
        return
    for name in names:
        text = read_text(folder / name)
        for line, header in _includes(text) if _INCLUDE.search(text) else ():
            base = header.rpartition("/")[2]
            if f"THC/{base}" not in _KEPT and base not in own:
                yield SourceWarning(name, line, "thc", f"includes {header}, which torch {torch} no longer has", _FIX)


def _includes(text: str) -> Iterator[tuple[int, str]]:
    """Those outside comments, and outside any #if that asks which torch this is."""
    code = _STRING_OR_COMMENT.sub(lambda m: m[0] if m[0][0] == '"' else "\n" * m[0].count("\n"), text)
    selective: list[bool] = []
    for number, line in enumerate(code.split("\n"), 1):
        if not (directive := _DIRECTIVE.match(line)):
            continue
        keyword, rest = directive.groups()
        if keyword.startswith("if"):
            is_include_guard = keyword == "ifndef" and re.search(r"_(CU)?H(PP)?_*\s*$", rest)
            selective.append(bool(_SELECTIVE.search(rest)) and not is_include_guard)
        elif keyword == "endif":
            selective = selective[:-1]
        elif (include := _INCLUDE.match(keyword + rest)) and not any(selective):
            yield number, include[1]
