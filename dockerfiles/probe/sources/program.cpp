// program PROBLEM DEVICE: solves one of problems.py with the toolkit alone.
// Reads two arrays, each as its rank, shape and values, and prints the result on one line.
#include <cublas_v2.h>
#include <cuda.h>
#include <cudnn.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "kernel.h"

#define CHECK(call)                                                             \
  if (int status = static_cast<int>(call)) {                                    \
    std::fprintf(stderr, "error: %s gave status %d\n", #call, status);          \
    std::exit(1);                                                               \
  }

struct Array {
  std::vector<int> shape;
  std::vector<float> values;
  float* on_device = nullptr;

  explicit Array(std::vector<int> sizes) : shape(sizes) {
    size_t count = 1;
    for (int size : shape) count *= size;
    values.resize(count);
  }
  size_t bytes() const { return values.size() * sizeof(float); }
  void upload() {
    CHECK(cudaMalloc(reinterpret_cast<void**>(&on_device), bytes()));
    CHECK(cudaMemcpy(on_device, values.data(), bytes(), cudaMemcpyHostToDevice));
  }
  void download() { CHECK(cudaMemcpy(values.data(), on_device, bytes(), cudaMemcpyDeviceToHost)); }
};

static const float one = 1, zero = 0;

static Array read_array() {
  int rank = 0;
  std::cin >> rank;
  std::vector<int> shape(rank);
  for (int& size : shape) std::cin >> size;
  Array array(shape);
  for (float& value : array.values) std::cin >> value;
  return array;
}

static Array combine(const Array& x, const Array& y) {
  Array out(x.shape);
  out.upload();
  CHECK(combine_on_device(x.on_device, y.on_device, out.on_device, out.values.size(), nullptr));
  return out;
}

// cuBLAS is column-major, so the row-major x y is its y x.
static Array multiply(const Array& x, const Array& y) {
  bool batched = x.shape.size() == 3;
  int batch = batched ? x.shape[0] : 1, m = x.shape[batched], k = x.shape.back(), n = y.shape.back();
  Array out({batch, m, n});
  out.upload();
  cublasHandle_t blas;
  CHECK(cublasCreate(&blas));
  CHECK(cublasSgemmStridedBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, y.on_device, n, k * n,
                                  x.on_device, k, m * k, &zero, out.on_device, n, m * n, batch));
  return out;
}

static cudnnTensorDescriptor_t describe(const Array& array) {
  const std::vector<int>& s = array.shape;
  cudnnTensorDescriptor_t tensor;
  CHECK(cudnnCreateTensorDescriptor(&tensor));
  CHECK(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, s[0], s[1], s[2], s[3]));
  return tensor;
}

static Array convolve(const Array& x, const Array& y) {
  const std::vector<int>& f = y.shape;
  Array out({x.shape[0], f[0], x.shape[2] - f[2] + 1, x.shape[3] - f[3] + 1});
  Array workspace({1 << 22});
  out.upload();
  workspace.upload();
  cudnnHandle_t cudnn;
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t how;
  CHECK(cudnnCreate(&cudnn));
  CHECK(cudnnCreateFilterDescriptor(&filter));
  CHECK(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, f[0], f[1], f[2], f[3]));
  CHECK(cudnnCreateConvolutionDescriptor(&how));
  CHECK(cudnnSetConvolution2dDescriptor(how, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
  CHECK(cudnnConvolutionForward(cudnn, &one, describe(x), x.on_device, filter, y.on_device, how,
                                CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, workspace.on_device, workspace.bytes(),
                                &zero, describe(out), out.on_device));
  return out;
}

static Array solve(const std::string& problem, bool on_gpu) {
  Array x = read_array();
  Array y = read_array();
  if (!on_gpu) {
    Array out(x.shape);
    combine_on_host(x.values.data(), y.values.data(), out.values.data(), out.values.size());
    return out;
  }
  x.upload();
  y.upload();
  Array out = problem == "kernel" ? combine(x, y) : problem == "convolution" ? convolve(x, y) : multiply(x, y);
  CHECK(cuCtxSynchronize());
  out.download();
  return out;
}

int main(int count, char** arguments) {
  if (count != 3) return 2;
  std::string problem = arguments[1];
  bool on_gpu = std::string(arguments[2]) == "cuda";
  if (problem == "available") {
    cudaDeviceProp gpu;
    if (on_gpu) CHECK(cudaGetDeviceProperties(&gpu, 0));
    std::printf("a CUDA program starts on %s\n", on_gpu ? gpu.name : "the CPU");
    return 0;
  }
  Array out = solve(problem, on_gpu);
  for (float value : out.values) std::printf("%.9g ", value);
  std::puts("");
}
