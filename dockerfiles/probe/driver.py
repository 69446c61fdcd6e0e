"""NVIDIA's driver: the GPUs that it offers, or the toolkit's stub in its place."""

from __future__ import annotations

import ctypes
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import shell
from .outcome import Skipped, require

LIBRARY = "libcuda.so.1"
_CAPABILITY_MAJOR, _CAPABILITY_MINOR = 75, 76  # CUdevice_attribute in cuda.h


@dataclass(frozen=True)
class Gpu:
    """A device that the driver offers."""

    index: int
    name: str
    arch: str
    driver: str


def gpus() -> list[Gpu]:
    """Lists the GPUs by asking the driver itself, so that a framework which sees no GPU fails rather than skips."""
    try:
        cuda = ctypes.CDLL(LIBRARY)
    except OSError:
        raise Skipped("no GPU: there is no NVIDIA driver here") from None
    count = ctypes.c_int()
    code = cuda.cuInit(0) or cuda.cuDeviceGetCount(ctypes.byref(count))
    if code or not count.value:
        raise Skipped(f"no GPU: the driver offers none (CUDA error {code})")
    return [_describe(cuda, index) for index in range(count.value)]


def _describe(cuda: ctypes.CDLL, index: int) -> Gpu:
    device, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    name = ctypes.create_string_buffer(256)
    cuda.cuDeviceGet(ctypes.byref(device), index)
    cuda.cuDeviceGetName(name, len(name), device)
    cuda.cuDeviceGetAttribute(ctypes.byref(major), _CAPABILITY_MAJOR, device)
    cuda.cuDeviceGetAttribute(ctypes.byref(minor), _CAPABILITY_MINOR, device)
    return Gpu(index, name.value.decode(), f"{major.value}.{minor.value}", _version(cuda))


def _version(cuda: ctypes.CDLL) -> str:
    text, number = ctypes.create_string_buffer(96), ctypes.c_int()
    try:
        nvml = ctypes.CDLL("libnvidia-ml.so.1")
        if not (nvml.nvmlInit_v2() or nvml.nvmlSystemGetDriverVersion(text, len(text))):
            return text.value.decode()
    except OSError:
        pass  # A container has NVML only with the `utility` capability.
    cuda.cuDriverGetVersion(ctypes.byref(number))
    return f"for CUDA {number.value // 1000}.{number.value % 1000 // 10}"


def stub() -> Path:
    return shell.cuda_home() / "lib64" / "stubs" / "libcuda.so"


def provide() -> bool:
    """Lets this process and its children load what links -lcuda. Returns whether the stub had to serve."""
    try:
        ctypes.CDLL(LIBRARY)
    except OSError:
        require(stub().is_file(), f"there is no driver, and no stub at {stub()}")
        # Never in stubs/ itself: CMake may put that folder in a program's RPATH, ahead of the real driver.
        link = Path(tempfile.mkdtemp(prefix="driver-")) / LIBRARY
        link.symlink_to(stub())
        ctypes.CDLL(str(link))
        paths = [str(link.parent), os.environ.get("LD_LIBRARY_PATH", "")]
        os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, paths))
        return True
    return False
