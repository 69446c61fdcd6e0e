// The two headers that nearly every extension includes. The second brings in cuBLAS, cuSPARSE and cuSOLVER.
#include <torch/extension.h>

#include <ATen/cuda/CUDAContext.h>
#include <cuda.h>

#include "kernel.h"

static at::Tensor combine(const at::Tensor& x, const at::Tensor& y) {
  at::Tensor out = at::empty_like(x);
  int count = static_cast<int>(x.numel());
  if (!x.is_cuda()) {
    combine_on_host(x.data_ptr<float>(), y.data_ptr<float>(), out.data_ptr<float>(), count);
    return out;
  }
  cudaStream_t stream = at::cuda::getCurrentCUDAStream();
  at::Tensor staged = at::empty_like(x);
  cudaError_t launch =
      combine_on_device(x.data_ptr<float>(), y.data_ptr<float>(), staged.data_ptr<float>(), count, stream);
  TORCH_CHECK(launch == cudaSuccess, "the kernel did not launch: ", cudaGetErrorString(launch));

  // The result passes through both libraries that this extension links.
  cublasHandle_t blas;
  TORCH_CHECK(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS, "cublasCreate failed");
  cublasSetStream(blas, stream);
  cublasStatus_t copied = cublasScopy(blas, count, staged.data_ptr<float>(), 1, out.data_ptr<float>(), 1);
  CUresult finished = cuStreamSynchronize(stream);
  cublasDestroy(blas);
  TORCH_CHECK(copied == CUBLAS_STATUS_SUCCESS, "cublasScopy failed with status ", static_cast<int>(copied));
  TORCH_CHECK(finished == CUDA_SUCCESS, "the kernel failed with CUDA error ", static_cast<int>(finished));
  return out;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("combine", &combine);
  module.attr("compiler") = __VERSION__;
}
