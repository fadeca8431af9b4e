# shellcheck shell=bash
# A Python without the global lock, whose folder under `lib` has a name of its own.

conda_env "$PIECE/env" python-freethreading=3.14
