#!/bin/bash
# cell.sh CHECK: activate $PREFIX as its user would, then run one script of checks/ in the working folder.
# A check's first line is its row's label in the table, and its first failing command ends it.
# `run` sets PREFIX, MODE (with or without cuda-shim) and CELL, the path that the names of its result files start with.
HERE=$(dirname "$0")
export SOURCES=$HERE/sources TMPDIR=$PWD/tmp
mkdir "$TMPDIR"

# step NAME: what the table says if the commands that follow fail.
step() { echo "$1" >"$CELL.step"; }

# with_driver COMMAND...: run COMMAND where the loader finds a stand-in for NVIDIA's driver.
# Builds never see it, just as they see no driver in a container or on a login node.
with_driver() {
  if [[ ! -d driver ]]; then
    mkdir driver
    find "$PREFIX/" \( -name cuda.h -o -name cudaProfiler.h \) -type f -exec grep -ohE '\bcu[A-Z]\w+' {} + | sort -u |
      sed 's/.*/__attribute__((weak)) int &(void) { return 801; } \/* CUDA_ERROR_NOT_SUPPORTED *\//' >driver/unsupported.c
    cc -shared -fPIC -Wl,-soname,libcuda.so.1 -o driver/libcuda.so.1 "$SOURCES/driver.c" driver/unsupported.c
    ln -s libcuda.so.1 driver/libcuda.so
  fi
  LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$PWD/driver "$@"
}

# same_as_without FILE: record FILE in a run without cuda-shim, and compare it with that record in a run with it.
same_as_without() {
  local record=${CELL%.*}.without.record
  [[ -s $1 ]]
  if [[ $MODE == without ]]; then
    cp "$1" "$record"
  elif [[ -e $record ]]; then
    diff "$record" "$1"
  else
    step "nothing to compare with; run --mode without first"
    return 1
  fi
}

step activation
if [[ -d $PREFIX/conda-meta ]]; then
  eval "$(micromamba shell activate --shell bash --prefix "$PREFIX")"
else
  # shellcheck source=/dev/null
  source "$PREFIX/bin/activate"
fi

set -euxo pipefail
# shellcheck source=/dev/null
source "$1"
