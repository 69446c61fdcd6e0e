"""Small computations, with answers worked out on the CPU in double precision and by no framework."""

from __future__ import annotations

import functools
import itertools
import operator
import random
from typing import Callable, List, NamedTuple

from .expected import Expected
from .outcome import require

TOLERANCE = 1e-3


class Array(NamedTuple):
    """A tensor in plain Python."""

    shape: tuple[int, ...]
    values: list[float]  # in row-major order

    def at(self, *index: int) -> float:
        offset = 0
        for position, size in zip(index, self.shape):
            offset = offset * size + position
        return self.values[offset]


class Problem(NamedTuple):
    """A computation on two arrays."""

    name: str
    x: Array
    y: Array
    answer: list[float]


Solver = Callable[[Problem, Expected, str], List[float]]  # the last is the device: "cuda" or "cpu"


def _random(*shape: int) -> Array:
    source = random.Random(str(shape))
    return Array(shape, [source.uniform(-1, 1) for _ in range(functools.reduce(operator.mul, shape))])


def _indices(*shape: int) -> list[tuple[int, ...]]:
    return list(itertools.product(*map(range, shape)))


def _matmul() -> Problem:
    x, y = _random(24, 32), _random(32, 16)
    answer = [sum(x.at(i, k) * y.at(k, j) for k in range(32)) for i, j in _indices(24, 16)]
    return Problem("matmul", x, y, answer)


def _einsum() -> Problem:
    """The product bik,bkj->bij: a strided batched GEMM, where mismatched cuBLAS libraries fail."""
    x, y = _random(4, 8, 16), _random(4, 16, 12)
    answer = [sum(x.at(b, i, k) * y.at(b, k, j) for k in range(16)) for b, i, j in _indices(4, 8, 12)]
    return Problem("einsum", x, y, answer)


def _convolution() -> Problem:
    """A convolution in NCHW, with stride 1 and no padding."""
    x, y = _random(2, 4, 8, 10), _random(8, 4, 3, 3)
    window = _indices(4, 3, 3)
    answer = [
        sum(x.at(n, c, row + i, column + j) * y.at(f, c, i, j) for c, i, j in window)
        for n, f, row, column in _indices(2, 8, 6, 8)
    ]
    return Problem("convolution", x, y, answer)


def _kernel() -> Problem:
    """What sources/kernel.cu computes, over several blocks of which the last is partly filled."""
    x = _random(1000)
    y = Array(x.shape, x.values[::-1])
    return Problem("kernel", x, y, [a * a + 2 * b for a, b in zip(x.values, y.values)])


PROBLEMS = {"matmul": _matmul, "einsum": _einsum, "convolution": _convolution, "kernel": _kernel}


def verify(name: str, solve: Solver, cell: Expected, device: str) -> str:
    problem = PROBLEMS[name]()
    result, count = solve(problem, cell, device), len(problem.answer)
    require(len(result) == count, f"{name} on {device} gave {len(result)} values instead of {count}")
    pairs = list(zip(result, problem.answer))
    for index, (found, wanted) in enumerate(pairs):
        close = abs(found - wanted) <= TOLERANCE  # This way round, a NaN fails too.
        require(close, f"{name} on {device} is wrong: value {index} is {found:.6g}, not {wanted:.6g}")
    return f"{name} is right in {count} values, to within {max(abs(a - b) for a, b in pairs):.0e}"
