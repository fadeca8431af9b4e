# shellcheck shell=bash
# CMake 3.18.

conda_env "$PIECE" cmake=3.18.4
