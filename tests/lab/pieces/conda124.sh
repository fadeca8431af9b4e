# shellcheck shell=bash
# CUDA 12.4 from conda-forge, with no nvcc and no host compiler.

conda_env "$PIECE" cuda-version=12.4 cuda-{cudart-dev,driver-dev,nvrtc-dev}=12.4.127 cuda-crt=12.4.131
