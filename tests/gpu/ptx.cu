// Build it with `nvcc -gencode arch=compute_75,code=compute_75`, so that the driver has to compile its kernel.
#include <cstdio>

__global__ void square(int *values) { values[threadIdx.x] = threadIdx.x * threadIdx.x; }

int main() {
  int values[32] = {}, *on_gpu = nullptr;
  cudaMalloc(&on_gpu, sizeof values);
  square<<<1, 32>>>(on_gpu);
  const cudaError_t status = cudaGetLastError();
  cudaMemcpy(values, on_gpu, sizeof values, cudaMemcpyDeviceToHost);
  std::printf("%s, and 31 squared is %d\n", cudaGetErrorString(status), values[31]);
  return status != cudaSuccess || values[31] != 961;
}
