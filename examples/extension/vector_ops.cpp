// Importing vector_ops registers torch.ops.vector_ops.square and .norm.
#include <Python.h>

#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <torch/library.h>

cudaError_t launch_square(float* values, int64_t count, cudaStream_t stream);

namespace {

at::Tensor square(const at::Tensor& input) {
  const c10::cuda::CUDAGuard guard(input.device());
  at::Tensor output = input.clone(at::MemoryFormat::Contiguous);
  C10_CUDA_CHECK(launch_square(output.data_ptr<float>(), output.numel(), c10::cuda::getCurrentCUDAStream()));
  return output;
}

// Calls cuBLAS: -lcublas.
double norm(const at::Tensor& input) {
  TORCH_CHECK(input.numel() <= INT_MAX, "too many elements for cublasSnrm2");
  const c10::cuda::CUDAGuard guard(input.device());
  const at::Tensor values = input.contiguous();
  const float* data = values.data_ptr<float>();
  cublasHandle_t handle;
  TORCH_CHECK(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS, "cublasCreate failed");
  cublasSetStream(handle, c10::cuda::getCurrentCUDAStream());
  float result = 0;
  const cublasStatus_t status = cublasSnrm2(handle, static_cast<int>(values.numel()), data, 1, &result);
  cublasDestroy(handle);
  TORCH_CHECK(status == CUBLAS_STATUS_SUCCESS, "cublasSnrm2 failed with status ", static_cast<int>(status));
  return result;
}

// Calls the driver: -lcuda.
PyObject* driver_version(PyObject*, PyObject*) {
  int version = 0;
  if (cuDriverGetVersion(&version) != CUDA_SUCCESS) Py_RETURN_NONE;
  return PyLong_FromLong(version);
}

PyMethodDef methods[] = {{"driver_version", driver_version, METH_NOARGS, "12010 for CUDA 12.1, or None"}, {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "vector_ops", nullptr, -1, methods};

}  // namespace

TORCH_LIBRARY(vector_ops, library) {
  library.def("square(Tensor input) -> Tensor");
  library.def("norm(Tensor input) -> float");
}

TORCH_LIBRARY_IMPL(vector_ops, CUDA, library) {
  library.impl("square", TORCH_FN(square));
  library.impl("norm", TORCH_FN(norm));
}

PyMODINIT_FUNC PyInit_vector_ops() { return PyModule_Create(&definition); }
