#include <cuda_runtime.h>

#include <cstdint>

__global__ void negate_kernel(float* values, int64_t count) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] = -values[i];
}

cudaError_t launch_negate(float* values, int64_t count, cudaStream_t stream) {
  if (count > 0) negate_kernel<<<(count + 255) / 256, 256, 0, stream>>>(values, count);
  return cudaGetLastError();
}
