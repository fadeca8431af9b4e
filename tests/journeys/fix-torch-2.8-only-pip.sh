# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# PyTorch for CUDA 12, whose wheels have no nvcc, with no conda on the machine. It then builds a part of flash-attn.
new_venv env torch==2.8.0
one_fix_is_enough "$PWD/env"
env/bin/python -m pip check
. env/bin/activate
step "an extension"
extension_builds python

step "the first CUDA object of flash-attn"
add_packages env packaging psutil wheel setuptools
FLASH_ATTENTION_SKIP_CUDA_BUILD=TRUE pip download --no-deps --no-binary :all: --no-build-isolation flash-attn==2.8.3
tar -xf flash_attn-*.tar.gz --strip-components 1
first_cuda_object_only
FLASH_ATTENTION_FORCE_BUILD=TRUE FLASH_ATTN_CUDA_ARCHS=80 NVCC_THREADS=1 python setup.py build_ext || :
readelf --sections --wide "$WORK/first.o" | grep nv_fatbin
