from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

# No architectures, C++ standard or library paths here: torch and the image supply them.
setup(
    name="vector-ops",
    version="1.0",
    install_requires=["torch"],
    ext_modules=[CUDAExtension("vector_ops", ["vector_ops.cpp", "square.cu"], libraries=["cuda", "cublas"])],
    cmdclass={"build_ext": BuildExtension},
)
