#include <ATen/core/Tensor.h>
#include <torch/library.h>

void fill(float *values, int count);

TORCH_LIBRARY(sample, library) {
  library.def("fill", [](at::Tensor tensor) { fill(tensor.data_ptr<float>(), tensor.numel()); });
}
