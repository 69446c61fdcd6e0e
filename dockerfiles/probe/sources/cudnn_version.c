/* Prints the version of cuDNN's headers, then of its library. */
#include <cudnn.h>
#include <stdio.h>

int main(void) {
  int major = 0, minor = 0, patch = 0;
  cudnnGetProperty(MAJOR_VERSION, &major);
  cudnnGetProperty(MINOR_VERSION, &minor);
  cudnnGetProperty(PATCH_LEVEL, &patch);
  printf("%d.%d.%d %d.%d.%d\n", CUDNN_MAJOR, CUDNN_MINOR, CUDNN_PATCHLEVEL, major, minor, patch);
  return 0;
}
