# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# JAX's wheels for CUDA 12 overwrite the NCCL of a PyTorch for CUDA 13.
on_path uv
uv venv --quiet env
add_packages env torch==2.16.0
add_packages env 'jax[cuda12]'
step "the cause comes first"
cuda-shim doctor --prefix env >report && exit 1
grep -m 1 '^error' report | grep 'damaged-package.*-cu12 has overwritten'
grep 'nvidia-nccl-cu12 has overwritten files of nvidia-nccl-cu13' report
step "run runs"
cuda-shim run --prefix env -- true

cuda-shim fix --prefix env --runtime-only --yes
"$UV" pip check --python env/bin/python
cuda-shim doctor --prefix env --runtime-only
env/bin/python -c 'import torch, jax; print(torch.cuda.nccl.version(), jax.numpy.ones(2).sum())'
