# shellcheck shell=bash
# NVIDIA's wheels for Windows: `13` and `12` are each a site-packages folder.

unpack() {
  python3 -m pip install --quiet --disable-pip-version-check --no-compile --no-deps --only-binary :all: \
    --platform win_amd64 --target "$PIECE/$1" "${@:2}"
}

unpack 13 nvidia-{cuda-nvcc,cuda-crt,nvvm,cuda-nvrtc}==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85 \
  nvidia-cudnn-cu13==9.29.0.40
unpack 12 nvidia-cuda-{nvcc,nvrtc}-cu12==12.9.86 nvidia-cuda-runtime-cu12==12.9.79
