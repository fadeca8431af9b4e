# shellcheck shell=bash
# Python programs that start other environments, and a package that compiles against CUDA as it is imported.

wheel_env "$PIECE" jupyter-server==2.17.0 tox==4.30.3 nox==2025.5.1
# It has only an sdist, of plain Python.
"$PIECE/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile --no-deps keopscore==2.3
