"""The CUDA toolkit: its versions, its layout, and the variables that lead to it."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from . import driver, installed, shell
from .expected import Expected, only_in_image, require_version
from .outcome import Failed, Skipped, require, require_none

_LAYOUT = (
    "bin/nvcc",
    "bin/nvcc.profile",
    "bin/cuobjdump",
    "include/cuda.h",
    "include/cuda_runtime.h",
    "include/cublas_v2.h",
    "lib64/libcudart.so",
    "lib64/libcublas.so",
    "nvvm/libdevice",
)


def nvcc(cell: Expected) -> str:
    match = re.search(r"release [\d.]+, V([\d.]+)", shell.run(shell.cuda_tool("nvcc"), "--version"))
    if not match:
        raise Failed("nvcc --version names no release")
    require_version("nvcc", match.group(1), cell.nvcc or cell.cuda.split(".")[0])
    return f"nvcc {match.group(1)}"


def disassembly(cell: Expected) -> str:
    promised = any(name.endswith("cuda-nvdisasm") for name in installed.locked())
    if not promised and not shutil.which(shell.cuda_tool("nvdisasm")):
        cure = "; `imgbuild lock --upgrade` and a new build add it" if cell.toolkit == "own" else ""
        raise Skipped(f"this toolkit was installed without nvdisasm{cure}")
    target = "sm_" + cell.archs[-1].replace(".", "")
    shell.run(shell.cuda_tool("nvcc"), "-cubin", f"-arch={target}", shell.SOURCES / "kernel.cu", "-o", "kernel.cubin")
    listing = shell.run(shell.cuda_tool("cuobjdump"), "-sass", "kernel.cubin")
    require("combine_kernel" in listing and "EXIT" in listing, f"cuobjdump -sass shows no code: {shell.gist(listing)}")
    return f"cuobjdump -sass disassembles a kernel for {target}"


def _dotted(number: str) -> str:
    return f"{int(number) // 1000}.{int(number) % 1000 // 10}"


def runtime(cell: Expected) -> str:
    only_in_image(cell)
    program = shell.compile_program("runtime_version.c", "-lcudart", "-lnvrtc")
    headers, library, nvrtc = map(_dotted, shell.run(program).split()[-3:])
    if headers != cell.nvcc:
        require_version("cuda_runtime.h", headers, cell.cuda)
    require_version("libnvrtc", nvrtc, cell.cuda)
    if library == "0.0":
        return f"headers {headers}, libnvrtc {nvrtc}; libcudart tells no version without a driver"
    require_version("libcudart", library, cell.cuda)
    return f"headers {headers}, libcudart {library}, libnvrtc {nvrtc}"


def cudnn(cell: Expected) -> str:
    """Checks cuDNN's version and headers. cudnn.h includes all the others, so compiling it finds a missing one."""
    only_in_image(cell)
    driver.provide()  # cuDNN 8.5 aborts without one.
    headers, library = shell.run(shell.compile_program("cudnn_version.c", "-lcudnn")).split()[-2:]
    require(headers == library, f"cuDNN's headers are {headers}, but its library is {library}")
    require_version("cuDNN", library, cell.cudnn)
    return f"cuDNN {library}, headers and library"


def _variable(name: str) -> str:
    require(os.environ.get(name), f"{name} is not set")
    return os.environ[name]


def layout(cell: Expected) -> str:
    only_in_image(cell)
    home = Path(_variable("CUDA_HOME"))
    require_none([f"{home / name} is missing" for name in _LAYOUT if not (home / name).exists()])
    compiler = home / "bin" / "nvcc"
    require(not compiler.is_symlink(), f"{compiler} is a link, from which CMake finds no toolkit")
    for what, path in (("CUDACXX", _variable("CUDACXX")), ("the nvcc on PATH", shutil.which("nvcc"))):
        require(path and Path(path).resolve() == compiler.resolve(), f"{what} is {path}, not {compiler}")
    # Slurm scripts, ssh and tmux start one, and Debian's /etc/profile sets a PATH of its own.
    at_login = shell.run("bash", "-lc", "command -v nvcc python; true").split()
    require(at_login[-2:] == [shutil.which("nvcc"), shutil.which("python")], "a login shell loses nvcc or python")
    if cell.framework == "torch":
        _variable("CMAKE_PREFIX_PATH")
    return f"the usual layout in {home}, where CUDA_HOME, CUDACXX and PATH lead"


def arch_variables(cell: Expected) -> str:
    only_in_image(cell)
    problems = []
    for name in ("TORCH_CUDA_ARCH_LIST", "CUDAARCHS", "TCNN_CUDA_ARCHITECTURES"):
        value = _variable(name)
        native = re.findall(r"(\d+)[af]?\b(?!-virtual)", value.replace(".", ""))
        missing = [arch for arch in cell.archs if re.sub(r"\D", "", arch) not in native]
        if missing:
            problems.append(f"{name} is {value}, which lacks {', '.join(missing)}")
    if os.environ.get("FORCE_CUDA") != "1":
        problems.append("FORCE_CUDA is not 1, so extensions built without a GPU come out CPU-only")
    require_none(problems)
    return f"TORCH_CUDA_ARCH_LIST={os.environ['TORCH_CUDA_ARCH_LIST']}, the same for CMake and tiny-cuda-nn"


def require_capability(name: str) -> None:
    value = _variable("NVIDIA_DRIVER_CAPABILITIES")
    require({name, "all"} & set(value.split(",")), f"NVIDIA_DRIVER_CAPABILITIES is {value}, which lacks {name}")


def driver_requirement(cell: Expected) -> str:
    only_in_image(cell)
    major = int(cell.cuda.split(".")[0])
    # From CUDA 11 on, native code runs on every driver of its major version.
    floor = f"cuda>={major}.0" if major >= 11 else f"cuda>={cell.cuda}"
    value = _variable("NVIDIA_REQUIRE_CUDA")
    require(floor in value.split(), f"NVIDIA_REQUIRE_CUDA is {value}, not {floor}")
    require_capability("compute")
    require_capability("utility")
    return f"NVIDIA_REQUIRE_CUDA is {floor}"
