# shellcheck shell=bash
# Poetry, to run the commands that are printed for its projects.

wheel_env "$PIECE" poetry==2.5.4
