"""The checks that a cell gets. A new check is a function and a row here."""

from __future__ import annotations

from functools import partial

from . import (
    extensions,
    features,
    gpu,
    libraries,
    packages,
    toolchain,
    toolkit,
    with_jittor,
    with_mxnet,
    with_toolkit,
    with_torch,
)
from .expected import Expected
from .runner import Check

_COMPILE_LIMIT = 1800
_JITTOR_LIMIT = 3600  # Its first import compiles all of it.

_EVERY_CELL = [
    Check("python", toolchain.python),
    Check("compiler", toolchain.one_compiler),
    Check("build-tools", toolchain.build_tools),
    Check("python-extension", toolchain.python_extension, cost=2),
    Check("pthread-cancel", toolchain.pthread_cancel),
    Check("any-user", toolchain.any_user, cost=3),
    Check("nvcc", toolkit.nvcc),
    Check("cuda-runtime", toolkit.runtime),
    Check("cudnn", toolkit.cudnn),
    Check("layout", toolkit.layout),
    Check("arch-variables", toolkit.arch_variables),
    Check("driver-requirement", toolkit.driver_requirement),
    Check("one-copy", libraries.one_copy),
    Check("links", libraries.links),
    Check("stubs", libraries.stubs),
    Check("no-libcuda", libraries.no_libcuda),
    Check("pip-constraint", packages.constraint, cost=2),
    Check("pip-check", packages.consistent),
    Check("cmake", with_toolkit.cmake_program, cost=6),
]
_NVCC_PROGRAM = Check("nvcc-program", with_toolkit.nvcc_program, cost=3)
_BY_FRAMEWORK = {
    "": [_NVCC_PROGRAM],
    "torch": [
        Check("framework", with_torch.framework, cost=2),
        Check("framework-libraries", with_torch.loaded_libraries, cost=2),
        Check("framework-archs", with_torch.built_archs, cost=2),
        Check("torchvision", with_torch.vision, cost=4),
        Check("torchaudio", with_torch.audio, cost=2),
        Check("torch-extension", with_torch.extension, cost=40, limit=_COMPILE_LIMIT),
        Check("torch-jit", with_torch.jit, cost=20, limit=_COMPILE_LIMIT),
        Check("libtorch", with_torch.libtorch, cost=6, limit=_COMPILE_LIMIT),
    ],
    "mxnet": [
        _NVCC_PROGRAM,
        Check("framework", with_mxnet.framework, cost=3),
        Check("framework-libraries", with_mxnet.loaded_libraries, cost=3),
        Check("framework-archs", with_mxnet.built_archs, cost=3),
    ],
    "jittor": [
        _NVCC_PROGRAM,
        Check("framework", with_jittor.framework, cost=200, limit=_JITTOR_LIMIT),
        Check("jittor-cuda-files", with_jittor.cuda_files),
    ],
}
_BACKENDS = {
    "": gpu.Backend(with_toolkit.available, with_toolkit.compute, with_toolkit.compute),
    "torch": gpu.Backend(with_torch.available, with_torch.compute, with_torch.run_kernel),
    "mxnet": gpu.Backend(with_mxnet.available, with_mxnet.compute, with_toolkit.compute),
    "jittor": gpu.Backend(with_jittor.available, with_jittor.compute, with_toolkit.compute),
}


def image_checks(cell: Expected) -> list[Check]:
    return [
        *_EVERY_CELL,
        *_BY_FRAMEWORK[cell.framework],
        *(Check(f"feature:{name}", partial(features.check, name)) for name in cell.features),
        *(Check(f"extension:{name}", partial(extensions.check, name), cost=4) for name in cell.extensions),
    ]


def gpu_checks(cell: Expected, device: str) -> list[Check]:
    """Their names start with `gpu-`, which is how a report knows them."""
    backend = _BACKENDS[cell.framework]
    limit = _JITTOR_LIMIT if cell.framework == "jittor" else _COMPILE_LIMIT
    return [
        Check(f"gpu-{name}", partial(gpu.check, backend, name, device), 40 if name == "kernel" else 5, limit)
        for name in gpu.NAMES
    ]
