"""Asks ONNX Runtime for its CUDA provider."""

import onnxruntime
from onnxruntime.datasets import get_example

onnxruntime.InferenceSession(get_example("sigmoid.onnx"), providers=["CUDAExecutionProvider"])
