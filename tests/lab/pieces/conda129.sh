# shellcheck shell=bash
# CUDA 12.9 from conda-forge, with nvcc and the host compilers that it brings.

conda_env "$PIECE" cuda-version=12.9 cuda-{nvcc,nvrtc-dev}=12.9.86 \
  cuda-{cudart-dev,driver-dev,nvtx-dev,cupti-dev,nvml-dev}=12.9.79 libcublas-dev=12.9.2.10 libcurand-dev=10.3.10.19 \
  cudnn=9.10.2.21 nccl=2.32.3.1 gxx_linux-64=14.4
