# PyTorch's `find_package(Torch)` | a program with a CUDA source builds and starts
# With no GPU to ask, PyTorch needs to be told an architecture.
export TORCH_CUDA_ARCH_LIST=8.0

step configure
cmake -S "$SOURCES/torch" -B build -G Ninja -DCMAKE_PREFIX_PATH="$(python -c 'import torch; print(torch.utils.cmake_prefix_path)')"
step build
cmake --build build
step start
with_driver build/program
