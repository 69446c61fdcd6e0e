"""Regular expressions that still match when a terminal has wrapped the message.

RE2 runs them: it takes linear time on any input, and tests a whole set in one pass.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import re2  # type: ignore[import-untyped]

_TOKEN = re.compile(
    r"""(?P<syntax> \(\?P<\w+> | \(\?: | \)[*+?]? | [(|^$] | \\b )
      | (?P<atom> \[(?:\\.|[^]\\])+\] | \\. | . ) (?P<count> [*+]\?? | \? | \{[\d,]+\} )?""",
    re.VERBOSE,
)


class Match(NamedTuple):
    start: int
    end: int
    values: dict[str, str]  # of the named groups


class PatternSet:
    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = tuple(dict.fromkeys(patterns))
        self._set = re2.Set.SearchSet(_options(memory=96 << 20))
        for pattern in self._patterns:
            self._set.Add(_wrappable(pattern))
        self._set.Compile()

    def present(self, text: bytes) -> frozenset[str]:
        return frozenset(self._patterns[index] for index in self._set.Match(text) or ())


def matches(pattern: str, text: bytes, start: int = 0, end: int | None = None) -> Iterator[Match]:
    for match in _compiled(pattern).finditer(text, start, end):
        groups = match.groupdict().items()
        values = {_text(name): _text(value) for name, value in groups if value}
        yield Match(*match.span(), values)


def _text(value: bytes | str) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else value).replace("\n", "")


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(_wrappable(pattern), _options(memory=2 << 20))


def _options(memory: int) -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.max_mem = memory
    return options


def _wrappable(pattern: str) -> bytes:
    return ("(?m)" + _TOKEN.sub(_allow_break, pattern)).encode()


def _allow_break(token: re.Match[str]) -> str:
    """A line may break after any character, and once within a repetition. No break is preferred."""
    atom, count = token["atom"], token["count"] or ""
    if atom is None:
        return token[0]
    if atom == " ":
        return r"[ \n]*"
    if atom.startswith("[^"):
        atom = r"[^\n" + atom[2:]
    if count.startswith(("*", "+")):
        return rf"{atom}{count}(?:\n{atom}+{count[1:]})??\n??"
    return rf"(?:{atom}\n??){count}"
