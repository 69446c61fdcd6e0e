// Uses no symbol of libtorch_cuda, as most programs do not. If the linker drops that library for it,
// they fail later with "Could not run 'aten::empty_strided' with arguments from the 'CUDA' backend".
#include <c10/core/Device.h>
#include <cublas_v2.h>
#include <dlfcn.h>
#include <torch/cuda.h>

#include <cstdio>

static int fail(const char* reason) {
  std::fprintf(stderr, "error: %s\n", reason);
  return 1;
}

int main() {
  if (!dlopen("libtorch_cuda.so", RTLD_LAZY | RTLD_NOLOAD)) return fail("the linker dropped libtorch_cuda");
  // A std::string crosses into the library and back, which links only under the library's ABI.
  if (c10::Device(std::string("cuda:1")).str() != "cuda:1") return fail("c10 garbles strings");
  int major = 0;
  cublasGetProperty(MAJOR_VERSION, &major);
  std::printf("cuBLAS %d, %d GPUs\n", major, static_cast<int>(torch::cuda::device_count()));
}
