# shellcheck shell=bash
# A project that compiles at run time has cuda-shim-auto among its dependencies.
on_path uv
own_wheels
uv init --bare --python "$(command -v python3)"
uv add --quiet torch==2.11.0 setuptools flashinfer-python tilelang "$TOOL" "$AUTO"
export FLASHINFER_CUDA_ARCH_LIST=8.0

step "an extension"
uv run python "$SOURCES/load_small.py" 2>&1 | tee log
grep 'cuda-shim: fetching' log
step "FlashInfer"
uv run python -c 'from flashinfer.jit.quantization import gen_quantization_module as it; it().build()'
step "tilelang"
uv run python "$SOURCES/tilelang_kernel.py"

step "a new environment needs no download"
rm -rf .venv
uv sync --quiet
UV_OFFLINE=1 UV_CACHE_DIR=$WORK/empty .venv/bin/python "$SOURCES/load_small.py"
