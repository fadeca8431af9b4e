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

# debian_packages FOLDER NAME...: Debian 12's packages, unpacked there and not installed.
debian_packages() {
  local apt archive package
  apt=$(mktemp -d)
  mkdir -p "$1" "$apt/lists/partial"
  # shellcheck disable=SC2016  # apt fills in $(REPO_URI).
  archive=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$')
  echo "deb $archive bookworm main non-free" >"$apt/sources.list"
  local options=(-qq "-oDir::Etc::SourceList=$apt/sources.list" -oDir::Etc::SourceParts=/dev/null
    "-oDir::State::Lists=$apt/lists" "-oDir::Cache=$apt" -oAPT::Sandbox::User=root)
  (cd "$apt" && apt-get "${options[@]}" update && apt-get "${options[@]}" download "${@:2}")
  for package in "$apt"/*.deb; do dpkg --extract "$package" "$1"; done
  rm -r "$apt"
}
