from setuptools import setup
from torch.utils.cpp_extension import CUDAExtension

setup(name="ops", install_requires=["torch", "tqdm"], ext_modules=[CUDAExtension("ops", ["csrc/kernel.cu"])])
