"""load_extension.py SOURCE FOLDER: build and load an extension, and check that it is of PyTorch's CUDA release."""

import sys

import torch
from torch.utils.cpp_extension import load

load("journey", [sys.argv[1]], build_directory=sys.argv[2], is_python_module=False, verbose=True)
version = torch.ops.journey.runtime_version(False)
release = f"{version // 1000}.{version % 1000 // 10}"
print(f"PyTorch {torch.__version__} loaded an extension built with CUDA {release}")
assert release == torch.version.cuda
