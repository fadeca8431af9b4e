# shellcheck shell=bash
# CUDA 11.8 from NVIDIA's wheels: no nvcc, and no static runtime.

wheel_env "$PIECE" nvidia-cuda-{runtime,nvcc,cccl,nvrtc}-cu11==11.8.89
