// Scales a number with cuDNN, and prints each cuDNN file that this loaded. It fails if their version is not the header's.
#include <fstream>
#include <iostream>
#include <set>
#include <string>

#include <cuda_runtime.h>
#include <cudnn.h>

static bool doubles_a_number() {
  cudnnHandle_t handle;
  cudnnTensorDescriptor_t tensor;
  float *value = nullptr;
  const float factor = 2;
  if (cudaMallocManaged(&value, sizeof(float)) || cudnnCreate(&handle) || cudnnCreateTensorDescriptor(&tensor)) return false;
  *value = 21;
  return !cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 1, 1) &&
         !cudnnScaleTensor(handle, tensor, value, &factor) && !cudaDeviceSynchronize() && *value == 42;
}

int main() {
  const bool is_right = doubles_a_number();
  std::cout << "header " << CUDNN_VERSION << ", library " << cudnnGetVersion() << ", the result is "
            << (is_right ? "right" : "wrong") << "\n";

  std::ifstream maps("/proc/self/maps");
  std::set<std::string> files;
  for (std::string line; std::getline(maps, line);) {
    if (line.find("/libcudnn") != std::string::npos) files.insert(line.substr(line.find('/')));
  }
  for (const auto &file : files) std::cout << "loaded " << file << "\n";
  return is_right && cudnnGetVersion() == CUDNN_VERSION ? 0 : 1;
}
