#include <stdio.h>

#include <nvrtc.h>

/* Compiling makes NVRTC open its builtins library by name. */
int main(void) {
  nvrtcProgram program;
  int major, minor;
  nvrtcVersion(&major, &minor);
  nvrtcCreateProgram(&program, "__global__ void kernel(int *x) { *x = 1; }", "kernel.cu", 0, NULL, NULL);
  nvrtcResult result = nvrtcCompileProgram(program, 0, NULL);
  printf("nvrtc %d.%d: %s\n", major, minor, nvrtcGetErrorString(result));
  return result;
}
