# shellcheck shell=bash
# What journeys share. Each starts in an empty folder under $WORK, with only cuda-shim and the system on PATH.

export PATH=$WORK/bin:/usr/bin:/bin HOME=$WORK/home MAMBA_ROOT_PREFIX=$WORK/home/mamba
unset CONDA_EXE MAMBA_EXE CONDA_PREFIX VIRTUAL_ENV XDG_CACHE_HOME XDG_DATA_HOME
# With no GPU to ask, PyTorch needs to be told an architecture.
export TORCH_CUDA_ARCH_LIST=8.0 MAX_JOBS=1
UV=$CUDA_SHIM_LAB/shells/bin/uv

step() { printf '\n== %s\n' "$*"; }

# on_path NAME...: puts uv, pixi, micromamba, cmake or ninja on PATH.
# The first three are copied, because as_user's user may be unable to read the lab.
on_path() {
  local name
  for name; do
    case $name in
    uv | pixi) cp -L "$CUDA_SHIM_LAB/shells/bin/$name" "$WORK/bin" ;;
    micromamba) cp -L "$CUDA_SHIM_LAB/micromamba/bin/micromamba" "$WORK/bin" ;;
    *) ln -s "$CUDA_SHIM_LAB/tools/bin/$name" "$WORK/bin" ;;
    esac
  done
}

# new_venv FOLDER REQUIREMENT...: a venv with pip. uv installs the packages, as hard links into one cache.
new_venv() {
  python3 -m venv "$1"
  (($# == 1)) || add_packages "$@"
}

# add_packages FOLDER REQUIREMENT...
add_packages() { "$UV" pip install --quiet --python "$1/bin/python" "${@:2}"; }

# as_user COMMAND...: runs it without root. Under root, $WORK goes to the user nobody first, but for the cache's files.
as_user() {
  ((EUID == 0)) || { "$@"; return; }
  find "$WORK" \( -type d -o -links 1 \) -exec chown --no-dereference 65534:65534 {} +
  UV_CACHE_DIR=$HOME/uv setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# extension_builds PYTHON...: with that command as Python, a PyTorch extension that uses much of CUDA builds and loads.
extension_builds() {
  "$@" "$SOURCES/load_extension.py" "$SOURCES/extension.cu" "$(mktemp -d -p "$WORK")"
}

# cmake_project_starts: in this shell, an ordinary CMake project with a kernel builds, and its program starts.
cmake_project_starts() {
  cmake -S "$SOURCES/../../data/consumers/ordinary" -B "$WORK/build" -G Ninja
  cmake --build "$WORK/build"
  "$WORK/build/saxpy"
}

# packages_of PREFIX: each Python and conda package, with its version.
packages_of() {
  find "$1/lib" "$1/conda-meta" -maxdepth 3 \( -name '*.dist-info' -o -path '*/conda-meta/*.json' \) \
    -not -path '*/cuda-shim/*' -printf '%f\n' 2>/dev/null | sort || :
}

# one_fix_is_enough PREFIX [FLAG...]: `fix` succeeds without root and keeps every package; a second changes nothing.
one_fix_is_enough() {
  local prefix=$1 before
  before=$(packages_of "$prefix")
  step "cuda-shim fix ${*:2}"
  as_user cuda-shim fix --yes --prefix "$@"
  step "every earlier package has its version"
  if comm -23 <(echo "$before") <(packages_of "$prefix") | grep .; then return 1; fi
  [[ ! -x $prefix/bin/python ]] || "$UV" pip check --python "$prefix/bin/python"
  step "a second fix changes nothing"
  touch "$WORK/before-second-fix"
  as_user cuda-shim fix --prefix "$@"
  if find "$prefix" -newer "$WORK/before-second-fix" -not -type d -not -name '*.pyc' | grep .; then return 1; fi
  step "doctor"
  cuda-shim doctor --prefix "$prefix"
}
