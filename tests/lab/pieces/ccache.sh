# shellcheck shell=bash
# ccache.

conda_env "$PIECE" ccache=4
