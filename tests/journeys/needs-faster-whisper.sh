# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# CTranslate2 opens CUDA 12's cuBLAS by name, beside a PyTorch for CUDA 13.
on_path uv
uv venv --quiet env
add_packages env torch==2.16.0 faster-whisper
cuda-shim doctor --prefix env --runtime-only >report && exit 1
grep 'error\[missing-library\]: ctranslate2 .* needs libcublas.so.12' report

cuda-shim fix --prefix env --runtime-only --yes
"$UV" pip check --python env/bin/python
cuda-shim doctor --prefix env --runtime-only
step "cuBLAS 12 loads for CTranslate2, and is not in the root"
env/bin/python "$SOURCES/loads_by_name.py" faster_whisper libcublas.so.12 libcublasLt.so.12
test -e env/lib/cuda-shim/toolkit/lib64/libcublas.so.13
test ! -e env/lib/cuda-shim/toolkit/lib64/libcublas.so.12
step "PyTorch loads the same files as without the hook"
env/bin/python "$SOURCES/loaded_files.py" 'import torch' | grep /nvidia/ >with
CUDA_SHIM_DISABLE=1 env/bin/python "$SOURCES/loaded_files.py" 'import torch' | grep /nvidia/ >without
diff without with
