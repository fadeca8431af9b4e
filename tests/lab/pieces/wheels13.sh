# shellcheck shell=bash
# CUDA 13.0 from NVIDIA's wheels, with nvcc. Each is pinned, or pip mixes releases.

wheel_env "$PIECE" nvidia-{cuda-nvcc,cuda-crt,nvvm,cuda-nvrtc}==13.0.88 nvidia-cuda-runtime==13.0.96 \
  nvidia-{cuda-cccl,nvtx}==13.0.85 nvidia-cublas==13.1.1.3 nvidia-cudnn-cu13==9.29.0.40 nvidia-nccl-cu13==2.32.7
