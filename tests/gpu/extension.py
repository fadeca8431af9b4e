"""Builds a PyTorch CUDA extension as any project would, and compares its result with PyTorch's own."""

import tempfile

import torch
from torch.utils import cpp_extension

SOURCE = r"""
__global__ void saxpy_kernel(float a, const float *x, float *y, int count) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) y[index] += a * x[index];
}

torch::Tensor saxpy(double a, torch::Tensor x, torch::Tensor y) {
  torch::Tensor result = y.clone();
  int count = x.numel();
  saxpy_kernel<<<(count + 255) / 256, 256>>>(a, x.data_ptr<float>(), result.data_ptr<float>(), count);
  return result;
}
"""

with tempfile.TemporaryDirectory() as folder:
    extension = cpp_extension.load_inline(
        "saxpy_extension",
        cpp_sources="torch::Tensor saxpy(double a, torch::Tensor x, torch::Tensor y);",
        cuda_sources=SOURCE,
        functions=["saxpy"],
        build_directory=folder,
    )
torch.manual_seed(0)
x, y = torch.randn(2, 100_003, device="cuda")
torch.testing.assert_close(extension.saxpy(2.5, x, y), 2.5 * x + y)
print(f"PyTorch {torch.__version__} built an extension with {cpp_extension.CUDA_HOME}, and {len(x)} values are right")
