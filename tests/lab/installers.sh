# shellcheck shell=bash
# Where the lab is, and how its pieces get packages. None of this needs root.

export CUDA_SHIM_LAB=${CUDA_SHIM_LAB:-$HOME/.cache/cuda-shim-lab}
export MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$CUDA_SHIM_LAB/.mamba}

# wheel_env FOLDER REQUIREMENT...: a venv with these wheels.
wheel_env() {
  python3 -m venv "$1"
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile --only-binary :all: "${@:2}"
}

# conda_env FOLDER SPEC...: an environment from conda-forge. Some CUDA packages ask for a driver, so claim one.
conda_env() {
  need micromamba
  CONDA_OVERRIDE_CUDA=13.0 "$CUDA_SHIM_LAB/micromamba/bin/micromamba" create --yes --quiet \
    --override-channels --channel conda-forge --prefix "$1" "${@:2}"
}
