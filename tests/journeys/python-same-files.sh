# shellcheck shell=bash
# The frameworks that find their own libraries load the same files with the hook as without it.

# loads_the_same CODE LIBRARY: LIBRARY is among the files, which shows that the code reached CUDA.
loads_the_same() {
  step "$1"
  CUDA_SHIM_DISABLE=1 .venv/bin/python "$SOURCES/loaded_files.py" "$1" >without.txt
  .venv/bin/python "$SOURCES/loaded_files.py" "$1" >with.txt
  grep "$2" with.txt
  diff without.txt with.txt
}

# The others accept the wheels that this PyTorch pins, so one environment serves all.
new_venv .venv torch==2.8.0 'jax[cuda12]' tensorflow
cuda-shim install
.venv/bin/python -c 'import os; print(os.environ["CUDA_HOME"])'

loads_the_same 'import torch; torch.backends.cudnn.version()' libcudnn.so
loads_the_same 'import triton; print(triton.knobs.nvidia.ptxas.path)' triton/backends/nvidia/bin/ptxas
loads_the_same 'import jax, jax_plugins.xla_cuda12; jax.devices()' libcudart.so
loads_the_same 'import tensorflow as tf; tf.config.list_physical_devices()' libcudart.so
