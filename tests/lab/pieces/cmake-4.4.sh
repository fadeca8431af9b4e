# shellcheck shell=bash
# CMake 4.4.

conda_env "$PIECE" cmake=4.4.4
