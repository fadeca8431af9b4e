#include <stdio.h>

#include <cudnn.h>

int main(void) {
  printf("cudnn: headers %d, library %zu\n", CUDNN_VERSION, cudnnGetVersion());
  return 0;
}
