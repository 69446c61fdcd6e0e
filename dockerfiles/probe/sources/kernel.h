#pragma once

#include <cuda_runtime_api.h>

// Both compute out = x * x + 2 * y.
void combine_on_host(const float* x, const float* y, float* out, int count);
cudaError_t combine_on_device(const float* x, const float* y, float* out, int count, cudaStream_t stream);
