"""Cell ids, such as cu121-torch241-py310."""

import difflib
import re
from functools import cache

from imgbuild.cell import Cell, Framework, FrameworkName, Request
from imgbuild.compat.builds import build_of, pair_defaults
from imgbuild.compat.releases import FRAMEWORKS, known, releases
from imgbuild.compat.versions import dotted, major, numbers
from imgbuild.errors import BadInput

_PART = re.compile(r"([a-z]+)([1-9][0-9]*)")
# The fewest and the most digits of each part.
_DIGITS = {"cu": (2, 3), "py": (2, 3), "gcc": (1, 2), "nvcc": (2, 3), "cudnn": (1, 2)} | dict.fromkeys(
    FRAMEWORKS, (3, 5)
)
_FORM = "an id looks like cu121-torch241, cu128-torch2100-py311-gcc13 or cu121-cudnn8"


def cell_id(cell: Cell) -> str:
    """The id that the cell's choices give it, whatever it is named."""
    defaults, build = pair_defaults(cell.cuda, cell.framework), build_of(cell)
    cudnn = f"cudnn{major(cell.cudnn)}"
    own_cudnn = major(cell.cudnn) != major(build.cudnn if build else defaults.cudnn)
    parts = [
        f"cu{cell.cuda}",
        f"{cell.framework.name}{cell.framework.version}" if cell.framework else cudnn,
        f"py{cell.python}" if cell.python != defaults.python else "",
        f"gcc{cell.gcc}" if cell.gcc != defaults.gcc else "",
        f"nvcc{cell.nvcc}" if cell.nvcc != cell.cuda else "",
        cudnn if cell.framework and own_cudnn else "",
    ]
    return "-".join(filter(None, parts)).replace(".", "")


def parse_id(text: str) -> Request:
    """Suffixes may come in any order and may repeat a default; `complete` gives the canonical id."""
    parts = _parts(text)
    if parts is None:
        raise BadInput(f"{text!r} is not a cell id", *_hints(text))
    for name in ("cu", "nvcc"):
        if re.fullmatch("1[0-9]", parts.get(name, "")):
            raise BadInput(f"{text!r}: {name}{parts[name]} needs its minor version, as in {name}121")
    names = [name for name in FRAMEWORKS if name in parts]
    return Request(
        cuda=dotted(parts["cu"]),
        framework=Framework(names[0], _version(names[0], parts[names[0]])) if names else None,
        cudnn=parts.get("cudnn"),
        gcc=parts.get("gcc"),
        python=f"{parts['py'][0]}.{int(parts['py'][1:])}" if "py" in parts else None,
        nvcc=dotted(parts["nvcc"]) if "nvcc" in parts else None,
    )


def _parts(text: str) -> dict[str, str] | None:
    parts: dict[str, str] = {}
    for word in text.split("-"):
        found = _PART.fullmatch(word)
        if not found or found[1] in parts or found[1] not in _DIGITS:
            return None
        fewest, most = _DIGITS[found[1]]
        if not fewest <= len(found[2]) <= most:
            return None
        parts[found[1]] = found[2]
    names = [name for name in FRAMEWORKS if name in parts]
    if next(iter(parts)) != "cu" or len(names) > 1 or any(not _splits(parts[name]) for name in names):
        return None
    return parts


def _splits(digits: str) -> list[str]:
    """Each way to read the digits as a version with a one-digit major, the longest minor first."""
    ways = [(digits[0], digits[1:cut], digits[cut:]) for cut in (3, 2)]
    return [".".join(way) for way in ways if all(part and part == str(int(part)) for part in way)]


@cache
def _version(name: FrameworkName, digits: str) -> str:
    """A known release, else a patch number like the newest's: torch2170 is 2.17.0, jittor1312 is 1.3.12."""
    ways = _splits(digits)
    patch = numbers(known(name)[-1])[2]
    return min(ways, key=lambda way: (way not in releases(name), abs(numbers(way)[2] - patch)))


def _hints(text: str) -> list[str]:
    tidy = re.sub(r"[\s_]+", "-", text[:80].strip().lower()).replace(".", "")
    tidy = tidy.replace("cuda", "cu").replace("pytorch", "torch").replace("python", "py")
    if _parts(tidy):
        return [f"did you mean {tidy}?", _FORM]
    pairs = [
        f"cu{build.cuda}-{name}{version}".replace(".", "")
        for name in FRAMEWORKS
        for version, row in releases(name).items()
        for build in row.builds
    ]
    pair = "-".join(tidy.split("-")[:2])
    return [*(f"did you mean {close}?" for close in difflib.get_close_matches(pair, pairs, 1)), _FORM]
