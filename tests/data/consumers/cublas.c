#include <stdio.h>

#include <cublas_v2.h>

int main(void) {
  int major = 0;
  cublasGetProperty(MAJOR_VERSION, &major);
  printf("cublas: headers %d, library %d\n", CUBLAS_VER_MAJOR, major);
  return 0;
}
