# shellcheck shell=bash
# clangd, with the headers that clang brings for CUDA.

conda_env "$PIECE" clang-tools=22.1 clang-22=22.1
