# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# PyTorch for CUDA 12, whose wheels have no nvcc, with micromamba on PATH.
on_path micromamba
new_venv env torch==2.8.0
one_fix_is_enough "$PWD/env"
. env/bin/activate
step "an extension"
extension_builds python
