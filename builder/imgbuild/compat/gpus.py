"""GPUs by name, as people and nvidia-smi write them."""

import difflib
import re
from dataclasses import dataclass, field
from functools import cache

from imgbuild.compat.archs import read_arch
from imgbuild.compat.tables import table
from imgbuild.errors import BadInput

# Words that never change the architecture: brands, form factors, memory and MIG slices.
_NOISE = re.compile(
    r"\bmig\b.*|\b[0-9]+ ?(gi?b|g)\b|\b(nvidia|geforce|tesla|grid|gpu|laptop|mobile|with|max.?q|design|super"
    r"|generation|workstation|server|edition|blackwell|pcie?|sxm[0-9]?|nvl[0-9]*|hbm[0-9]e?|3e|sff|dgxs?|fhhl|ls"
    r"|oem|v2|[0-9]{1,2}[qcab])\b"
)
_LONGEST = 100
_SERIES = frozenset({"rtx", "gtx", "gt", "quadro", "pro", "ada", "jetson"})
_WORD = re.compile(
    r"rtx|gtx|geforce|tesla|quadro|titan|pro|sxm[0-9]?"
    r"|(?<=[0-9])(?:ti|super|ada|d)|[a-z]*[0-9]+(?:[gsmc]\b)?|[a-z]+"
)


@dataclass(frozen=True)
class Gpu:
    """A model of card."""

    name: str
    arch: str
    needs_arm: bool = field(default=False, compare=False)  # it comes only with an Arm CPU


@cache
def find_gpu(text: str) -> Gpu:
    if arch := read_arch(text):
        return Gpu(f"sm_{arch.replace('.', '')}", arch)
    name = text[:_LONGEST]
    asked = _words(name)
    if asked in _cards():
        return _cards()[asked]
    fitting = [gpu for words, gpu in _cards().items() if _same_model(asked, words)]
    if len({gpu.arch for gpu in fitting}) == 1:
        return fitting[0]
    if fitting:
        raise BadInput(f"GPU {name!r} is ambiguous", "it could be " + _listed(fitting))
    raise BadInput(f"unknown GPU {name!r}", *_hints(asked))


def _same_model(asked: frozenset[str], card: frozenset[str]) -> bool:
    """Whether the words name this card: 3070 is an RTX 3070, but GTX 3070 is a slip, and Titan names no model."""
    numbered = any(character.isdigit() for word in asked for character in word)
    return numbered and asked - _SERIES == card - _SERIES and (asked < card or not card & _SERIES)


def _hints(asked: frozenset[str]) -> list[str]:
    by_key = {" ".join(sorted(words)): gpu for words, gpu in _cards().items()}
    close = [gpu for words, gpu in _cards().items() if asked and asked < words][:6] or [
        by_key[key] for key in difflib.get_close_matches(" ".join(sorted(asked)), by_key)
    ]
    advice = "give a compute capability such as 8.6: nvidia-smi --query-gpu=compute_cap --format=csv"
    return [f"did you mean {_listed(close)}?", f"or {advice}"] if close else [advice]


def _listed(gpus: list[Gpu]) -> str:
    return " or ".join(f"{gpu.name} ({gpu.arch})" for gpu in gpus)


def _words(text: str) -> frozenset[str]:
    found = _WORD.findall(_NOISE.sub(" ", text.lower().replace("_", " ")))
    return frozenset(word for word in found if not _NOISE.fullmatch(word))


@cache
def _cards() -> dict[frozenset[str], Gpu]:
    rows = table("gpus")["rows"]
    return {_words(row["name"]): Gpu(row["name"], row["arch"], row.get("host") == "arm") for row in rows}
