#include <cuda.h>

/* cuda.h renames cuMemAlloc, so this also needs a versioned symbol. */
int main(void) {
  CUdeviceptr memory;
  return cuInit(0) || cuMemAlloc(&memory, 1);
}
