// The headers on which nvcc and gcc disagree, such as pybind11's cast.h under nvcc 12.1 with gcc 12.
// torch/extension.h holds them too, and takes minutes.
#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAStream.h>
#include <pybind11/pybind11.h>

__global__ void round_kernel(c10::Half* out, float value) { *out = value; }

static float half_precision(float value) {
  TORCH_CHECK(!at::Tensor().defined());
  return c10::Half(value);
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("half_precision", &half_precision); }
