# shellcheck shell=bash
# The nvcc of CUDA 11.8, alone. Neither conda-forge nor a wheel has it, so it comes from Debian 12's non-free.

debian_packages "$PIECE/debian" nvidia-cuda-toolkit
mkdir "$PIECE/bin"
mv "$PIECE/debian/usr/lib/nvidia-cuda-toolkit/bin/nvcc" "$PIECE/bin"
rm -r "$PIECE/debian"
