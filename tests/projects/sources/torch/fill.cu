// The first header pulls in cuBLAS's, cuSPARSE's and cuSOLVER's, as most extensions do.
#include <ATen/cuda/CUDAContextLight.h>
#include <c10/cuda/CUDAStream.h>

__global__ void fill_kernel(float *values) { values[threadIdx.x] = 1; }

void fill(float *values, int count) { fill_kernel<<<1, count, 0, c10::cuda::getCurrentCUDAStream()>>>(values); }
