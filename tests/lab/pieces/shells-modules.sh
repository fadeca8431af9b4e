# shellcheck shell=bash
# Environment Modules, the other reader of modulefiles beside the shells piece's Lmod.

conda_env "$PIECE" environment-modules=5
