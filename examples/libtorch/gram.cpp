// Multiplies a matrix by its transpose: on the GPU if there is one, else on the CPU.
#include <ATen/core/Tensor.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <ATen/ops/arange.h>
#include <cuda_runtime_api.h>

#include <iostream>

int main() {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess) gpus = 0;
  const at::Device device(gpus > 0 ? at::kCUDA : at::kCPU);

  // False if the linker dropped libtorch_cuda, which nothing here calls by name.
  const bool backend = at::detail::getCUDAHooks().hasCUDART();

  const at::Tensor matrix = at::arange(6, at::TensorOptions(at::kFloat).device(device)).reshape({2, 3});
  const float sum = matrix.mm(matrix.t()).sum().item<float>();

  std::cout << "CUDA backend: " << (backend ? "linked" : "missing") << "\n"
            << "device: " << device << "\n"
            << "sum: " << sum << "\n";
  return backend && sum == 83 ? 0 : 1;
}
