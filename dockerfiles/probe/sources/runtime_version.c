/* Prints the version of the headers, of libcudart (0 if it will not say) and of libnvrtc. */
#include <cuda_runtime_api.h>
#include <nvrtc.h>
#include <stdio.h>

int main(void) {
  int library = 0, major = 0, minor = 0;
  cudaRuntimeGetVersion(&library);
  nvrtcVersion(&major, &minor);
  printf("%d %d %d\n", CUDART_VERSION, library, major * 1000 + minor * 10);
  return 0;
}
