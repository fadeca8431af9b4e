# shellcheck shell=bash
# CMake 3.22.

conda_env "$PIECE" cmake=3.22.3
