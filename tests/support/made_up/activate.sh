# shellcheck shell=sh
# A made-up venv's activate script. Like Python's, it restores the whole of PATH when it leaves.

deactivate () {
    if [ -n "${_OLD_VIRTUAL_PATH:-}" ]; then
        export PATH="$_OLD_VIRTUAL_PATH"
        unset _OLD_VIRTUAL_PATH
    fi
    unset VIRTUAL_ENV
    if [ "${1:-}" != nondestructive ]; then
        unset -f deactivate
    fi
}

deactivate nondestructive

export VIRTUAL_ENV='@FOLDER@'
_OLD_VIRTUAL_PATH=$PATH
export PATH="$VIRTUAL_ENV/bin:$PATH"
