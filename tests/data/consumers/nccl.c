#include <stdio.h>

#include <nccl.h>

int main(void) {
  int library = 0;
  ncclGetVersion(&library);
  printf("nccl: headers %d, library %d\n", NCCL_VERSION_CODE, library);
  return 0;
}
