// No torch headers here: with torch/extension.h, nvcc takes minutes instead of seconds.
#include <cuda_runtime.h>

#include <cstdint>

__global__ void square_kernel(float* values, int64_t count) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= values[i];
}

cudaError_t launch_square(float* values, int64_t count, cudaStream_t stream) {
  constexpr int threads = 256;
  if (count > 0) square_kernel<<<(count + threads - 1) / threads, threads, 0, stream>>>(values, count);
  return cudaGetLastError();
}
