# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# The add-ons' wheels for CUDA 12 and 13 own the same files, so going back to an older PyTorch leaves the wrong ones.
on_path micromamba
new_venv env torch==2.8.0
add_packages env --upgrade torch
add_packages env torch==2.8.0
cuda-shim doctor --prefix env >report || :
grep 'has overwritten files of nvidia-nccl-cu12' report
one_fix_is_enough "$PWD/env"
step "PyTorch has the cuDNN and NCCL that it pins"
env/bin/python - <<'PYTHON'
import ctypes, importlib.metadata, torch

def pinned(name):
    return [int(number) for number in importlib.metadata.version(name).split(".")[:3]]

major, minor, patch = pinned("nvidia-cudnn-cu12")
assert ctypes.CDLL("libcudnn.so.9").cudnnGetVersion() == major * 10000 + minor * 100 + patch
major, minor, patch = pinned("nvidia-nccl-cu12")
version = ctypes.c_int()
ctypes.CDLL("libnccl.so.2").ncclGetVersion(ctypes.byref(version))
assert version.value == major * 10000 + minor * 100 + patch
PYTHON
