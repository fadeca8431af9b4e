# shellcheck shell=bash
# CMake 3.28.

conda_env "$PIECE" cmake=3.28.4
