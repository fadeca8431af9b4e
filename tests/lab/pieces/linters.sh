# shellcheck shell=bash
# The checkers of Python code.

wheel_env "$PIECE" ruff==0.16.9 mypy==2.5.0
