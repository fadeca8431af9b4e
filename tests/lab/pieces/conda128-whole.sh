# shellcheck shell=bash
# Every library of CUDA 12.8 from conda-forge, most of them with their static twins.

conda_env "$PIECE" cuda-version=12.8 cuda-nvcc-impl=12.8.93 cuda-libraries-dev \
  lib{cublas,cufft,curand,cusolver,cusparse,npp,nvjitlink}-static \
  cuda-{nvrtc-static,nvtx-dev,cupti-dev,nvml-dev,cuxxfilt,sanitizer-api}
