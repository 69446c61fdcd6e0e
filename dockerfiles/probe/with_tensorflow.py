"""The checks of a cell with TensorFlow."""

from __future__ import annotations

import ctypes
import importlib
import os
import re
from typing import Any, Callable

from . import archs, driver, installed, libraries, problems, with_toolkit, xla
from .expected import Expected, only_in_image, only_with_own_toolkit, require_version
from .gpu import Backend
from .outcome import require, require_none
from .problems import Problem, Solver
from .runner import COMPILE_LIMIT, Check

# Without any one of these, TensorFlow leaves the GPU out and says so only in its log.
_LIBRARIES = ("cudart", "cublas", "cudnn", "cufft", "cusolver", "cusparse")


def _tensorflow() -> Any:
    os.environ["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"  # Checks share the GPU.
    return importlib.import_module("tensorflow")


def framework(cell: Expected) -> str:
    tf = _tensorflow()
    require_version("TensorFlow", tf.__version__, cell.framework_version)
    require(tf.test.is_built_with_cuda(), f"TensorFlow {tf.__version__} is a CPU-only build")
    for name in ("matmul", "einsum", "convolution"):
        problems.verify(name, compute, cell, "cpu")
    require(tf.keras.layers.Dense(3)(tf.ones((1, 2))).shape == (1, 3), "a Keras layer gives the wrong shape")
    return f"TensorFlow {tf.__version__}, built with CUDA, multiplies, convolves and runs a Keras layer on the CPU"


def loaded_libraries(cell: Expected) -> str:
    """TensorFlow opens its libraries only once it sees a GPU, so this opens them under the names that it would."""
    only_with_own_toolkit(cell)
    driver.provide()
    header = min(installed.package_folder("tensorflow").glob("include/**/cuda/cuda_config.h"))
    versions = dict(re.findall(r'#define TF_(\w+)_VERSION "([\d.]+)"', header.read_text()))
    faults = []
    for name in _LIBRARIES:
        try:
            ctypes.CDLL(f"lib{name}.so.{versions[name.upper()]}")
        except OSError as error:
            faults.append(f"TensorFlow would not use the GPU: {error}")
    require_none(faults)
    return libraries.require_toolkit_files("TensorFlow")


def built_archs(cell: Expected) -> str:
    folder = installed.package_folder("tensorflow")
    kernels = folder / "libtensorflow_cc.so.2"  # from 2.12 on
    code = archs.inspect(kernels if kernels.exists() else folder / "python/_pywrap_tensorflow_internal.so")
    return archs.require_served("TensorFlow", code, cell)


def compiler(cell: Expected) -> str:
    only_in_image(cell)
    folders = re.findall(r"--xla_gpu_cuda_data_dir=(\S+)", os.environ.get("XLA_FLAGS", ""))
    detail = xla.require_tools(folders[-1] if folders else None, cell)
    problems.verify("kernel", run_compiled, cell, "cpu")
    return f"{detail}; it compiles a function for the CPU"


def _on(device: str, function: Callable[..., Any], problem: Problem) -> list[float]:
    tf, kind = _tensorflow(), "GPU" if device == "cuda" else "CPU"
    tf.config.set_soft_device_placement(False)
    tf.config.experimental.enable_tensor_float_32_execution(False)
    with tf.device(f"/{kind}:0"):
        result = function(*(tf.constant(array.values, "float32", array.shape) for array in (problem.x, problem.y)))
    require(f"device:{kind}:" in result.device, f"the result is on {result.device}, not on the {kind}")
    return list(result.numpy().ravel().tolist())


def available(cell: Expected, device: str) -> str:
    tf = _tensorflow()
    found = tf.config.list_physical_devices("GPU" if device == "cuda" else "CPU")
    require(found, "the driver offers a GPU, but TensorFlow sees none")
    problems.verify("kernel", lambda problem, *_: _on(device, _combine, problem), cell, device)
    return f"TensorFlow computes on {found[0].name}"


def _combine(x: Any, y: Any) -> Any:
    return x * x + 2 * y


def _convolve(x: Any, y: Any) -> Any:
    """On the CPU, TensorFlow convolves only with the channels last."""
    tf = _tensorflow()
    result = tf.nn.conv2d(tf.transpose(x, (0, 2, 3, 1)), tf.transpose(y, (2, 3, 1, 0)), 1, "VALID")
    return tf.transpose(result, (0, 3, 1, 2))


def compute(problem: Problem, cell: Expected, device: str) -> list[float]:
    tf = _tensorflow()
    functions = {"matmul": tf.matmul, "einsum": lambda x, y: tf.einsum("bik,bkj->bij", x, y), "convolution": _convolve}
    return _on(device, functions[problem.name], problem)


def run_kernel(problem: Problem, cell: Expected, device: str) -> list[float]:
    tf = _tensorflow()
    # 2.10 was built as C++17, but unlike later releases does not say so in its flags.
    flags = ["-std=c++17", "-DGOOGLE_CUDA=1", "-DNDEBUG", *tf.sysconfig.get_compile_flags()]
    library = xla.build_operator("tensorflow_operator.cpp", cell, flags, tf.sysconfig.get_link_flags())
    return _on(device, tf.load_op_library(str(library)).probe_combine, problem)


def run_compiled(problem: Problem, cell: Expected, device: str) -> list[float]:
    """The factor is 1, and makes XLA link libdevice."""
    tf = _tensorflow()

    def function(x: Any, y: Any) -> Any:
        return _combine(x, y) * (tf.sin(x) ** 2 + tf.cos(x) ** 2)

    return _on(device, tf.function(function, jit_compile=True, autograph=False), problem)


def compilers() -> dict[str, Solver]:
    return {"xla": run_compiled}


_CHECKS = [
    with_toolkit.NVCC_PROGRAM,
    Check("framework", framework, cost=6),
    Check("framework-libraries", loaded_libraries, cost=5),
    Check("framework-archs", built_archs, cost=3),
    Check("xla-compiler", compiler, cost=5),
    Check("custom-operator", lambda cell: xla.verify_operator(run_kernel, cell), cost=30, limit=COMPILE_LIMIT),
]
BACKEND = Backend(_CHECKS, available, compute, run_kernel, load=_tensorflow, compilers=compilers)
