"""Asks ONNX Runtime for its CUDA provider, and says whether the provider's library was loaded."""

from pathlib import Path

import onnxruntime
from onnxruntime.datasets import get_example

onnxruntime.InferenceSession(get_example("sigmoid.onnx"), providers=["CUDAExecutionProvider"])
print("the provider is mapped:", "libonnxruntime_providers_cuda.so" in Path("/proc/self/maps").read_text())
