# shellcheck shell=bash
# Where the lab is, and how its pieces get packages. None of this needs root.

export CUDA_SHIM_LAB=${CUDA_SHIM_LAB:-$HOME/.cache/cuda-shim-lab}
export MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$CUDA_SHIM_LAB/.mamba}
DEBIAN_MIRROR=${DEBIAN_MIRROR:-https://deb.debian.org/debian}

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

# debian_index AREA...: prints Debian 12's list of the packages in these areas.
debian_index() {
  local area
  for area; do
    curl --fail --silent --show-error --location "$DEBIAN_MIRROR/dists/bookworm/$area/binary-amd64/Packages.xz" | xz -d
  done
}

# debian_packages FOLDER NAME...: Debian 12's packages, unpacked there and not installed. It uses neither apt nor the
# host's sources, so it works on any distribution. HTTPS vouches for the index, and the index for each package.
debian_packages() {
  local downloads name file checksum
  downloads=$(mktemp -d)
  mkdir -p "$1"
  debian_index main non-free >"$downloads/index"
  for name in "${@:2}"; do
    read -r file checksum < <(awk -v name="$name" '
      $1 == "Package:" { wanted = $2 == name }
      wanted && $1 == "Filename:" { file = $2 }
      wanted && $1 == "SHA256:" { checksum = $2 }
      END { print file, checksum }' "$downloads/index")
    [[ $checksum ]] || { echo "error: Debian 12 has no package named $name" >&2; return 1; }
    curl --fail --silent --show-error --location --output "$downloads/package.deb" "$DEBIAN_MIRROR/$file"
    echo "$checksum $downloads/package.deb" | sha256sum --check --quiet
    ar p "$downloads/package.deb" data.tar.xz | tar --extract --xz --no-same-owner --directory "$1"
  done
  rm -r "$downloads"
}
