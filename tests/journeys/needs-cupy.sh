# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# CuPy for CUDA 12, alone. Nothing but the package tells which CUDA to install.
on_path micromamba uv
uv venv --quiet env
add_packages env cupy-cuda12x
if env/bin/python -c 'import cupy.cuda.cufft'; then exit 1; fi
cuda-shim fix --prefix env --yes
cuda-shim doctor --prefix env
env/bin/nvcc --version | grep 'release 12\.'
if find env -name 'nvidia*-13.*.dist-info' | grep .; then exit 1; fi
step "cuFFT's module imports, with nothing activated"
env/bin/python "$SOURCES/loaded_files.py" 'import cupy.cuda.cufft' | grep -F "$PWD/env/" | grep libcufft.so.11
