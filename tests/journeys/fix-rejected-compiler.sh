# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# CUDA 12.4 takes gcc up to 13, and the only compiler on PATH is gcc 15.
on_path micromamba
micromamba create --yes --quiet --prefix "$WORK/gcc" --channel conda-forge gxx=15
new_venv env nvidia-cuda-runtime-cu12==12.4.127
mkdir "$WORK/system"
for program in /usr/bin/*; do
  [[ $program =~ (gcc|g\+\+|clang|c\+\+|/cc$) ]] || ln -s "$program" "$WORK/system"
done
PATH=$WORK/bin:$WORK/gcc/bin:$WORK/system
one_fix_is_enough "$PWD/env"
test -d env/lib/cuda-shim/compiler/x86_64-conda-linux-gnu
. env/bin/activate
step "a kernel"
nvcc "$SOURCES/../../data/consumers/ordinary/saxpy.cu" -o saxpy
./saxpy
