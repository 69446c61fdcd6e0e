"""The checks of a cell with MXNet."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any

from . import archs, driver, libraries, problems, with_toolkit
from .expected import Expected, only_with_own_toolkit, require_version
from .gpu import Backend
from .outcome import require, require_none
from .problems import Problem
from .runner import Check


def _mxnet() -> Any:
    driver.provide()  # libmxnet.so links -lcuda
    return importlib.import_module("mxnet")


def framework(cell: Expected) -> str:
    stubbed = driver.provide()
    mxnet = _mxnet()
    require_version("MXNet", mxnet.__version__, cell.framework_version)
    built = importlib.import_module("mxnet.runtime").Features()
    require_none([f"MXNet was built without {name}" for name in ("CUDA", "CUDNN") if not built.is_enabled(name)])
    for name in ("matmul", "einsum", "convolution"):
        problems.verify(name, compute, cell, "cpu")
    detail = f"MXNet {mxnet.__version__}, built with CUDA and cuDNN, multiplies and convolves on the CPU"
    return detail + (", with the stub as its driver" if stubbed else "")


def loaded_libraries(cell: Expected) -> str:
    only_with_own_toolkit(cell)
    _mxnet()
    return libraries.require_toolkit_files("MXNet")


def built_archs(cell: Expected) -> str:
    return archs.require_served("MXNet", archs.inspect(Path(_mxnet().base._LIB._name)), cell)


def _context(device: str) -> Any:
    return _mxnet().gpu() if device == "cuda" else _mxnet().cpu()


def available(cell: Expected, device: str) -> str:
    mxnet = _mxnet()
    require(device != "cuda" or mxnet.context.num_gpus(), "the driver offers a GPU, but MXNet sees none")
    two = mxnet.nd.ones(2, ctx=_context(device)) + 1
    require(two.asnumpy().tolist() == [2, 2], f"1 + 1 is not 2 on {two.context}")
    return f"MXNet computes on {two.context}"


def compute(problem: Problem, cell: Expected, device: str) -> list[float]:
    nd = _mxnet().nd
    x, y = (nd.array(a.values, ctx=_context(device)).reshape(a.shape) for a in (problem.x, problem.y))
    if problem.name == "convolution":
        result = nd.Convolution(x, y, kernel=y.shape[2:], num_filter=y.shape[0], no_bias=True)
    else:
        result = nd.dot(x, y) if problem.name == "matmul" else nd.batch_dot(x, y)
    return list(result.asnumpy().flatten().tolist())


_CHECKS = [
    with_toolkit.NVCC_PROGRAM,
    Check("framework", framework, cost=3),
    Check("framework-libraries", loaded_libraries, cost=3),
    Check("framework-archs", built_archs, cost=3),
]
BACKEND = Backend(_CHECKS, available, compute, with_toolkit.compute, load=_mxnet)
