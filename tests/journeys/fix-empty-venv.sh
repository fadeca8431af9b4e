# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# A venv with nothing in it.
on_path cmake ninja
new_venv env
one_fix_is_enough "$PWD/env" --cuda 13.0 --require nvcc,cudnn
. env/bin/activate
cmake_project_starts
test -f "$CUDNN_ROOT/include/cudnn.h"
