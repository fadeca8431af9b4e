# shellcheck shell=sh
# A made-up conda. It keeps conda's order: the old environment's deactivate.d, then PATH and CONDA_*, then the new
# environment's activate.d. `conda deactivate` returns to the environment that was active before.

_conda_source() {
    for _conda_script in "$CONDA_PREFIX/etc/conda/$1"/*.sh; do
        # shellcheck source=/dev/null
        if [ -f "$_conda_script" ]; then . "$_conda_script"; fi
    done
    unset _conda_script
}

# _conda_switch PREFIX LEVEL, where an empty PREFIX stands for no environment.
_conda_switch() {
    if [ -n "${CONDA_PREFIX-}" ]; then
        _conda_source deactivate.d
        PATH=:$PATH:
        case $PATH in *":$CONDA_PREFIX/bin:"*) PATH=${PATH%%":$CONDA_PREFIX/bin:"*}:${PATH#*":$CONDA_PREFIX/bin:"} ;; esac
        PATH=${PATH#:}
        PATH=${PATH%:}
        unset CONDA_PREFIX
    fi
    export CONDA_SHLVL="$2"
    if [ -n "$1" ]; then
        export CONDA_PREFIX="$1" PATH="$1/bin:$PATH"
        _conda_source activate.d
    fi
}

conda() {
    if [ "$1" = activate ] && [ "$2" = "${CONDA_PREFIX-}" ]; then
        _conda_switch "$2" "$CONDA_SHLVL"
    elif [ "$1" = activate ]; then
        if [ -n "${CONDA_PREFIX-}" ]; then export "CONDA_PREFIX_$CONDA_SHLVL=$CONDA_PREFIX"; fi
        _conda_switch "$2" $((${CONDA_SHLVL:-0} + 1))
    elif [ "$1" = deactivate ]; then
        [ -n "${CONDA_PREFIX-}" ] || return 0
        eval "set -- \"\${CONDA_PREFIX_$((CONDA_SHLVL - 1))-}\" $((CONDA_SHLVL - 1))"
        unset "CONDA_PREFIX_$2"
        _conda_switch "$1" "$2"
    else
        echo "the made-up conda cannot $1" >&2
        return 2
    fi
}
