"""Prints the file behind each library that PyTorch loads, cuDNN and NCCL included."""

from pathlib import Path

import torch

torch.backends.cudnn.version()
torch.cuda.nccl.version()
mapped = {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
libraries = sorted(path for path in mapped if ".so" in path)
assert any("libcudart" in path for path in libraries), "this PyTorch does not use CUDA"
print(*libraries, sep="\n")
