# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# ONNX Runtime's CUDA provider has no run path, so it finds none of PyTorch's libraries by itself.
new_venv env torch==2.8.0 onnxruntime-gpu==1.22.0
provider_loads() { "$@" "$SOURCES/loads_by_name.py" onnxruntime libcudnn.so.9 libcublasLt.so.12 libcufft.so.11 libcurand.so.10; }
# With no driver, this version crashes once its provider has loaded, so the loader's own log is what tells.
session() { LD_DEBUG=files "$@" "$SOURCES/onnx_session.py" 2>&1 || :; }

step "before install"
if provider_loads env/bin/python; then exit 1; fi
session env/bin/python >before
grep 'cannot open shared object file' before
cuda-shim doctor --prefix env --runtime-only | tee report
grep 'library-not-loaded.*onnxruntime-gpu' report

cuda-shim install --prefix env
cuda-shim doctor --prefix env --runtime-only | tee report
grep '^0 errors, 0 warnings' report
step "with nothing activated"
provider_loads env/bin/python
step "activated"
. env/bin/activate
provider_loads python
session python >after
grep 'calling init: .*/libonnxruntime_providers_cuda.so' after
if grep 'cannot open shared object file' after; then exit 1; fi
