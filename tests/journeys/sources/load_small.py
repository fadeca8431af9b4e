"""Builds and loads small.cu with PyTorch, and checks that it is of PyTorch's CUDA release."""

import ctypes
import tempfile
from pathlib import Path

import torch
from torch.utils.cpp_extension import load

with tempfile.TemporaryDirectory() as folder:
    load("small", [str(Path(__file__).with_name("small.cu"))], build_directory=folder, is_python_module=False)
    extension = ctypes.CDLL(f"{folder}/small.so")
major, minor = map(int, torch.version.cuda.split("."))
assert extension.compiled_version() == major * 1000 + minor * 10
# The runtime tells its version only where there is a driver.
assert extension.loaded_version() in (0, extension.compiled_version())
print(f"PyTorch {torch.__version__} loaded an extension built with CUDA {torch.version.cuda}")
