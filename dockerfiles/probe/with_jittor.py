"""The checks of a cell with Jittor."""

from __future__ import annotations

import importlib
import os
import socket
import sys
from typing import Any

from . import problems, shell, with_toolkit
from .expected import Expected, require_version
from .gpu import Backend
from .outcome import Failed, require, require_none
from .problems import Problem
from .runner import Check

# What jittor/compile_extern.py looks for when it finds nvcc.
_HEADERS = ("cublas.h", "cudnn.h", "curand.h", "cufft.h", "cusparse.h", "cub/cub.cuh")
_LIBRARIES = (
    *("cudart", "cublas", "cublasLt", "curand", "cufft", "cusparse", "cudnn"),
    *("cudnn_ops_infer", "cudnn_ops_train", "cudnn_cnn_infer", "cudnn_cnn_train"),
)
_DOWNLOADS = {
    "use_mkl": "mkl_include_path",
    "use_cutt": "cutt_include_path",
    "use_cutlass": "cutlass_include_path",
}


def _import_offline() -> Any:
    """Imports Jittor, and fails on any attempt to download: it carries on after some that fail."""
    hosts = []

    def refuse(host: object, *_: object, **__: object) -> Any:
        hosts.append(host)
        raise Failed(f"Jittor tries to download from {host} when it is first imported")

    setattr(socket, "getaddrinfo", refuse)  # noqa: B010 - a plain assignment does not type-check
    try:
        return importlib.import_module("jittor")
    finally:
        require_none([f"Jittor tries to download from {host} when it is first imported" for host in hosts])


def _jittor(device: str) -> Any:
    if device != "cuda":
        os.environ["nvcc_path"] = ""  # noqa: SIM112 - with nvcc and no driver, Jittor aborts
    jittor = sys.modules.get("jittor") or _import_offline()
    if device == "cuda":
        require(jittor.has_cuda, "the driver offers a GPU, but jittor.has_cuda is false")
        jittor.flags.use_cuda = 1
    return jittor


def framework(cell: Expected) -> str:
    jittor = _jittor("cpu")
    require_version("Jittor", jittor.__version__, cell.framework_version)
    for name in ("matmul", "einsum", "convolution"):
        problems.verify(name, compute, cell, "cpu")
    return f"Jittor {jittor.__version__} compiled itself with no download, and computes on the CPU"


def cuda_files(cell: Expected) -> str:
    home = shell.cuda_home()
    needed = [home / "include" / name for name in _HEADERS] + [home / f"lib64/lib{n}.so" for n in _LIBRARIES]
    require_none(
        [f"{path} is missing" for path in needed if not path.is_file()]
        + [
            f"{switch} is not 0, so Jittor downloads that library"
            for switch, own_copy in _DOWNLOADS.items()
            if os.environ.get(switch) != "0" and not os.environ.get(own_copy)
        ]
    )
    return f"the {len(needed)} headers and libraries of its CUDA mode are there, and its downloads are off"


def available(cell: Expected, device: str) -> str:
    require((_jittor(device).ones(2) + 1).numpy().tolist() == [2, 2], f"1 + 1 is not 2 on {device}")
    return f"Jittor computes on {device}"


def compute(problem: Problem, cell: Expected, device: str) -> list[float]:
    jittor = _jittor(device)
    x, y = (jittor.array(a.values).float32().reshape(a.shape) for a in (problem.x, problem.y))
    if problem.name == "convolution":
        require(device != "cuda" or jittor.cudnn, "Jittor would convolve without cuDNN")
        result = jittor.nn.conv2d(x, y)
    else:
        result = jittor.matmul(x, y)  # Its einsum needs CuPy; a batched matmul makes the same cuBLAS call.
    return list(result.numpy().flatten().tolist())


_LIMIT = 3600  # Its first import compiles all of it.
_CHECKS = [
    with_toolkit.NVCC_PROGRAM,
    Check("framework", framework, cost=200, limit=_LIMIT),
    Check("jittor-cuda-files", cuda_files),
]
BACKEND = Backend(_CHECKS, available, compute, with_toolkit.compute, limit=_LIMIT)
