# shellcheck shell=bash
# The oldest and the newest Python that the Python hook serves.

conda_env "$PIECE/oldest" python=3.8
conda_env "$PIECE/newest" python=3.15
