"""Dotted numbers, as the data and the cells hold them."""

from functools import cache


@cache
def numbers(version: str) -> tuple[int, ...]:
    """(12, 1) for "12.1". An architecture's suffix does not count: (9, 0) for "9.0a"."""
    return tuple(int(part) for part in version.rstrip("af").split("."))


def dotted(digits: str) -> str:
    """The CUDA version that a tag's digits stand for: 12.1 for "121"."""
    return f"{digits[:-1]}.{digits[-1]}"


def first(version: str, parts: int) -> str:
    return ".".join(version.split(".")[:parts])


def major(version: str) -> str:
    return first(version, 1)


def agree(one: str, other: str) -> bool:
    """Whether they are equal as far as both go, as 9 and 9.1 are."""
    return all(a == b for a, b in zip(numbers(one), numbers(other), strict=False))


def older(one: str, other: str) -> bool:
    """Whether `one` is older as far as both go: 525 is not older than 525.60.13."""
    return numbers(one) < numbers(other) and not agree(one, other)


def next_release(release: tuple[int, ...]) -> str:
    return ".".join(map(str, (*release[:-1], release[-1] + 1)))
