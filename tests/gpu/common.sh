# shellcheck shell=bash
# What the checks on a real GPU share.
shopt -s extglob

fail() { echo "FAILED: $1" >&2; exit 1; }

site_packages() { "$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))'; }

# sharing_venv PREFIX FOLDER: a new venv with the prefix's packages, so that the prefix itself stays as it is.
sharing_venv() {
  "$1/bin/python" -m venv --without-pip "$2"
  ln -s "$(site_packages "$1")"/!(cuda?shim*|_cuda_shim_*|__pycache__) "$(site_packages "$2")"
  [[ ! -e $1/bin/ninja ]] || ln -s "$1/bin/ninja" "$2/bin"
}
