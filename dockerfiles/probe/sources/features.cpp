// One program for each feature. None needs a GPU or a display.
#include <cstdio>

#if defined(FEATURE_GL)
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

int main() {
  glGetError();
  std::puts("EGL answers");
  return eglGetError() != EGL_SUCCESS;
}

#elif defined(FEATURE_NVML)
#include <nvml.h>

int main() { return nvmlInit(); }

#elif defined(FEATURE_NPP)
#include <npp.h>

int main() {
  auto* volatile from_an_image_library = &nppiAddC_8u_C1RSfs_Ctx;
  std::printf("NPP %d.%d\n", nppGetLibVersion()->major, nppGetLibVersion()->minor);
  return !from_an_image_library;
}

#elif defined(FEATURE_NVJPEG)
#include <nvjpeg.h>

int main() {
  int major = 0, minor = 0;
  bool failed = nvjpegGetProperty(MAJOR_VERSION, &major) || nvjpegGetProperty(MINOR_VERSION, &minor);
  std::printf("nvJPEG %d.%d\n", major, minor);
  return failed;
}
#endif
