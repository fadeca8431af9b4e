# PyTorch's `cpp_extension` | an extension with a CUDA source builds and loads
# With no GPU to ask, PyTorch needs to be told an architecture.
export TORCH_CUDA_ARCH_LIST=8.0
cp -r "$SOURCES/torch" project

step build
pip install --verbose --no-build-isolation --no-deps --target site ./project
step load
python -c 'import glob, torch; torch.ops.load_library(*glob.glob("site/fill*.so")); print(torch.ops.sample.fill)'
