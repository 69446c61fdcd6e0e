"""Names no path, compiler or architecture: the image's variables must supply them all."""

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="probe-extension",
    version="1",
    py_modules=[],
    ext_modules=[
        CUDAExtension(
            "probe_extension",
            ["binding.cpp", "kernel.cu"],
            libraries=["cuda", "cublas"],
            extra_compile_args={"cxx": ["-O0", "-g0"], "nvcc": []},
        )
    ],
    cmdclass={"build_ext": BuildExtension},
)
