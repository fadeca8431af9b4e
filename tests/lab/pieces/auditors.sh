# shellcheck shell=bash
# The checkers of dependencies and of workflows.

conda_env "$PIECE" cargo-deny=0.19 actionlint=1.7
