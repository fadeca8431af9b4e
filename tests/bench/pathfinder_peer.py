"""The peer of `list` and `install`: finds five libraries' headers, and nvcc."""

from cuda.pathfinder import find_nvidia_binary_utility, find_nvidia_header_directory

for library in ("cudart", "cublas", "curand", "nvrtc", "nccl"):
    assert find_nvidia_header_directory(library), library
assert find_nvidia_binary_utility("nvcc")
