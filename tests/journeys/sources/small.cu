// The smallest extension that needs nvcc, the runtime's headers and -lcudart. It builds in seconds.
#include <cuda_runtime.h>

__global__ void fill(float *values) { values[threadIdx.x] = 1; }

extern "C" int compiled_version() { return CUDART_VERSION; }

extern "C" int loaded_version() {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  return version;
}
