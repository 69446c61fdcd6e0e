from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

# Wrong on purpose: torch's headers need a newer C++, and these GPUs are Pascal and Volta only.
CXX_FLAGS = ["-std=c++11"]
NVCC_FLAGS = ["-gencode", "arch=compute_61,code=sm_61", "-gencode", "arch=compute_70,code=sm_70"]

negate = CUDAExtension(
    "old_negate",
    ["old_negate.cpp", "negate.cu"],
    extra_compile_args={"cxx": CXX_FLAGS, "nvcc": CXX_FLAGS + NVCC_FLAGS},
)
setup(name="old-negate", version="0.1", ext_modules=[negate], cmdclass={"build_ext": BuildExtension})
