// Includes what published extensions do. ATen's header brings in cuBLAS's, cuSPARSE's and cuSOLVER's.
#include <ATen/cuda/CUDAContextLight.h>
#include <c10/cuda/CUDAStream.h>
#include <cuda_profiler_api.h>
#include <curand_kernel.h>
#include <nvtx3/nvToolsExt.h>
#include <torch/library.h>

#include <cub/block/block_reduce.cuh>

__global__ void sum_of_random_numbers(float *total) {
  using Reduce = cub::BlockReduce<float, 32>;
  __shared__ Reduce::TempStorage storage;
  curandStatePhilox4_32_10_t state;
  curand_init(1, threadIdx.x, 0, &state);
  *total = Reduce(storage).Sum(curand_uniform(&state));
}

static int64_t runtime_version(bool launch) {
  if (launch) {
    cudaProfilerStart();
    sum_of_random_numbers<<<1, 32, 0, c10::cuda::getCurrentCUDAStream()>>>(nullptr);
  }
  return CUDART_VERSION;
}

TORCH_LIBRARY(journey, library) { library.def("runtime_version", runtime_version); }
