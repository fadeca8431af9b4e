#include <cstdio>

#include <cuda_runtime.h>

__global__ void saxpy(float a, const float *x, float *y) { y[threadIdx.x] += a * x[threadIdx.x]; }

int main() {
  std::printf("nvcc %d.%d, headers %d.%d\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, CUDART_VERSION / 1000,
              CUDART_VERSION % 1000 / 10);

  float *values = nullptr;
  cudaError_t status = cudaMallocManaged(&values, 2 * sizeof(float));
  if (status != cudaSuccess) {
    std::printf("the kernel was built but not run: %s\n", cudaGetErrorString(status));
    return 0;
  }
  values[0] = 4;
  values[1] = 2;
  saxpy<<<1, 1>>>(10, values, values + 1);
  status = cudaDeviceSynchronize();
  std::printf("10 * 4 + 2 = %g (%s)\n", values[1], cudaGetErrorString(status));
  return values[1] == 42 ? 0 : 1;
}
