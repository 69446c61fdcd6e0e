// Importing old_negate registers torch.ops.old_negate.negate.
#include <Python.h>

#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

cudaError_t launch_negate(float* values, int64_t count, cudaStream_t stream);

static at::Tensor negate(const at::Tensor& input) {
  const c10::cuda::CUDAGuard guard(input.device());
  at::Tensor output = input.clone(at::MemoryFormat::Contiguous);
  C10_CUDA_CHECK(launch_negate(output.data_ptr<float>(), output.numel(), c10::cuda::getCurrentCUDAStream()));
  return output;
}

TORCH_LIBRARY(old_negate, library) {
  library.def("negate(Tensor input) -> Tensor", torch::dispatch(c10::DispatchKey::CUDA, TORCH_FN(negate)));
}

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "old_negate", nullptr, -1, nullptr};

PyMODINIT_FUNC PyInit_old_negate() { return PyModule_Create(&definition); }
