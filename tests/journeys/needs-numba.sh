# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# Numba takes only a libnvvm.so.N, and the CUDA 12 wheel has only libnvvm.so.
new_venv env numba nvidia-cuda-{nvcc,runtime,nvrtc}-cu12
cuda-shim install --prefix env
env/bin/python - <<'PYTHON'
from numba import cuda, float32


def double(x):
    x[cuda.threadIdx.x] *= 2


ptx, _ = cuda.compile_ptx(double, (float32[:],), cc=(8, 0))
assert ".target sm_80" in ptx, ptx
PYTHON
