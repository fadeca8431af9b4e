# shellcheck shell=bash
# CUDA 12.9 from NVIDIA's wheels. The nvcc wheel of this major has crt/ and ptxas, but no nvcc.

wheel_env "$PIECE" nvidia-cuda-{nvcc,nvrtc}-cu12==12.9.86 nvidia-cuda-runtime-cu12==12.9.79 \
  nvidia-cuda-cccl-cu12==12.9.27
