# shellcheck shell=bash
# The wheels of cuTENSOR, cuSPARSELt, NVSHMEM, cuDF and RMM, with the CUDA 12 wheels that they need.

wheel_env "$PIECE" --no-deps nvidia-cuda-{nvcc,nvrtc}-cu12==12.9.86 nvidia-cuda-runtime-cu12==12.9.79 \
  nvidia-cuda-cccl-cu12==12.9.27 nvidia-cublas-cu12==12.9.3.13 nvidia-cusparse-cu12==12.5.10.65 \
  nvidia-nvjitlink-cu12==12.9.86 cutensor-cu12==2.9.0 nvidia-cusparselt-cu12==0.8.1 nvidia-nvshmem-cu12==3.9.1 \
  libcudf-cu12==26.10.2 lib{rmm,kvikio}-cu12==26.10.0 nvidia-libnvcomp-cu12==5.3.0.16 rapids-logger==0.3.0
