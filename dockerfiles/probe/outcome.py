"""How a check ends: it returns what it saw, or raises one of these."""

from __future__ import annotations

from typing import Sequence


class Failed(Exception):
    """The image breaks a guarantee."""


class Skipped(Exception):
    """The check cannot tell here."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Failed(reason)


def require_none(problems: Sequence[str]) -> None:
    more = f"; and {len(problems) - 8} more" if len(problems) > 8 else ""
    require(not problems, "; ".join(problems[:8]) + more)
