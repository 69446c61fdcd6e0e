// No framework header: this file compiles once for each architecture, and must take about a second each.
#include "kernel.h"

__host__ __device__ static float combine(float x, float y) { return x * x + 2 * y; }

__global__ static void combine_kernel(const float* x, const float* y, float* out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = combine(x[i], y[i]);
}

void combine_on_host(const float* x, const float* y, float* out, int count) {
  for (int i = 0; i < count; i++) out[i] = combine(x[i], y[i]);
}

cudaError_t combine_on_device(const float* x, const float* y, float* out, int count, cudaStream_t stream) {
  combine_kernel<<<(count + 255) / 256, 256, 0, stream>>>(x, y, out, count);
  return cudaGetLastError();
}
