"""Puts the root cause first, and drops what only follows from it."""

from collections.abc import Iterable
from dataclasses import replace

from imgbuild.diagnose.matching import LogMatch
from imgbuild.diagnose.signatures import Level


def root_causes(hits: Iterable[LogMatch]) -> list[LogMatch]:
    """One hit for each kind: errors before warnings, then the earliest."""
    kinds = _one_per_kind(_one_per_message(hits))
    kinds = [hit for hit in kinds if hit.signature.level != Level.GUESS] or kinds[:1]
    roots = [hit for hit in kinds if not any(_explains(other, hit) for other in kinds)]
    # A cause ranks as high as the worst of its effects, even if it was printed as a warning.
    return sorted(roots, key=lambda root: min(_rank(h) for h in kinds if h is root or _explains(root, h)))


def _rank(hit: LogMatch) -> tuple[Level, int]:
    return hit.signature.level, hit.start


def _explains(cause: LogMatch, effect: LogMatch) -> bool:
    return effect.signature.kind in cause.signature.explains


def _one_per_message(hits: Iterable[LogMatch]) -> list[LogMatch]:
    """Keeps one hit where signatures claim the same words: the surer, then the one that reads more."""
    kept: list[LogMatch] = []
    for hit in sorted(hits, key=lambda h: (h.signature.level, h.start - h.end, -len(h.signature.near))):
        if all(hit.end <= other.start or other.end <= hit.start for other in kept):
            kept.append(hit)
    return kept


def _one_per_kind(hits: Iterable[LogMatch]) -> list[LogMatch]:
    first: dict[str, LogMatch] = {}
    for hit in sorted(hits, key=_rank):
        best = first.get(hit.signature.kind, hit)
        first[hit.signature.kind] = replace(best, values={**hit.values, **best.values})
    return list(first.values())
