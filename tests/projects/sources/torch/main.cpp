#include <c10/cuda/CUDAFunctions.h>

#include <cstdio>

int main() { std::printf("%d devices\n", c10::cuda::device_count()); }
