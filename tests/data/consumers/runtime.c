#include <stdio.h>

#include <cuda_runtime.h>

int main(void) {
  int library = 0;
  cudaRuntimeGetVersion(&library);
  printf("runtime: headers %d, library %d\n", CUDART_VERSION, library);
  return 0;
}
