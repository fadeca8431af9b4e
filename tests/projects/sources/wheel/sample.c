#include <cuda.h>
#include <nvrtc.h>

int start_driver(void) { return cuInit(0); }

int nvrtc_major(void) {
  int major = 0, minor = 0;
  return nvrtcVersion(&major, &minor) == NVRTC_SUCCESS ? major : 0;
}
