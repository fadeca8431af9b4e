# shellcheck shell=bash
# The one file of PyTorch that reads TORCH_CUDA_ARCH_LIST. Every platform's wheel has it, and macOS's is the smallest.

wheel_env "$PIECE/client" pip
"$PIECE/client/bin/python" -m pip download --quiet --no-deps --only-binary :all: --platform macosx_11_0_arm64 \
  --python-version 3.12 --dest "$PIECE/client" torch==2.11.0
python3 -m zipfile --extract "$PIECE"/client/torch-*.whl "$PIECE/client"
mv "$PIECE/client/torch/utils/cpp_extension.py" "$PIECE"
rm -r "$PIECE/client"
