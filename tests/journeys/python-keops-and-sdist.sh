# shellcheck shell=bash
# PyTorch for CUDA 12 with nothing activated: pip builds a CUDA sdist, and KeOps compiles a formula.
on_path micromamba
new_venv .venv torch==2.8.0 ninja numpy pykeops==2.3
cuda-shim fix --yes
projects=$SOURCES/../../projects/sources

step "an extension"
.venv/bin/python "$SOURCES/load_small.py"

step "pip install of an sdist, in pip's isolated build"
cp -r "$SOURCES/sdist" "$SOURCES/small.cu" "$WORK"
mv "$WORK/small.cu" "$WORK/sdist"
tar -czf "$WORK/small-1.tar.gz" -C "$WORK" sdist
if CUDA_SHIM_DISABLE=1 .venv/bin/pip install "$WORK/small-1.tar.gz"; then exit 1; fi
.venv/bin/pip install "$WORK/small-1.tar.gz"
.venv/bin/python -c 'import small; assert small.library.compiled_version() == 12080'

step "KeOps, alone and after PyTorch"
mkdir driver
grep -ohE '\bcu[A-Z]\w+' .venv/lib/cuda-shim/toolkit/include/cuda.h | sort -u |
  sed 's/.*/__attribute__((weak)) int &(void) { return 801; }/' >driver/unsupported.c
cc -shared -fPIC -Wl,-soname,libcuda.so.1 -o driver/libcuda.so.1 "$projects/driver.c" driver/unsupported.c
ln -s libcuda.so.1 driver/libcuda.so
export LD_LIBRARY_PATH=$PWD/driver
KEOPS_CACHE_FOLDER=$PWD/alone .venv/bin/python "$projects/keops_formula.py"
KEOPS_CACHE_FOLDER=$PWD/after-torch .venv/bin/python -c "import runpy, torch; runpy.run_path('$projects/keops_formula.py')"
