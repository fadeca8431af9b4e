# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# conda's CUDA 12.4, with the runtime's headers and no compiler.
on_path micromamba cmake ninja
micromamba create --yes --quiet --prefix "$PWD/env" --channel conda-forge cuda-version=12.4 cuda-cudart-dev
one_fix_is_enough "$PWD/env"
set +u
eval "$(micromamba shell activate --shell bash --prefix "$PWD/env")"
cmake_project_starts
