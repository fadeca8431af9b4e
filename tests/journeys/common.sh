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

# records_of PREFIX: a checksum of each record of the prefix's own packages, and of each file of the project.
records_of() {
  find "$1" -type f \( -path '*.dist-info/*' -o -path '*/conda-meta/*' \) -not -path '*/cuda-shim/*' -exec sha256sum {} + | sort
  find . -maxdepth 1 \( -name '*.toml' -o -name '*.lock' \) -exec sha256sum {} + | sort
}

# one_fix_is_enough PREFIX [FLAG...]: `fix` succeeds without root and changes no record; a second changes nothing at all.
one_fix_is_enough() {
  local prefix=$1 before
  before=$(records_of "$prefix")
  step "cuda-shim fix ${*:2}"
  as_user cuda-shim fix --yes --prefix "$@"
  step "the packages' records and the project's files are byte for byte the same"
  diff <(echo "$before") <(records_of "$prefix")
  step "a second fix changes nothing"
  touch "$WORK/before-second-fix"
  as_user cuda-shim fix --prefix "$@"
  if find "$prefix" -newer "$WORK/before-second-fix" -not -type d -not -name '*.pyc' | grep .; then return 1; fi
  step "doctor"
  cuda-shim doctor --prefix "$prefix"
}

# own_wheels: takes cuda-shim off PATH, and sets TOOL and AUTO to requirements for its wheel and cuda-shim-auto's.
# shellcheck disable=SC2034  # The journeys use them.
own_wheels() {
  { read -r TOOL && read -r AUTO; } < <(UV=$UV "$SOURCES/../../support/own-wheels" "$WORK/bin/cuda-shim" "$WORK/wheels")
  rm "$WORK/bin/cuda-shim"
}

# first_cuda_object_only: PyTorch's builds then compile only their first CUDA object, copy it to $WORK/first.o and fail.
first_cuda_object_only() {
  cat >"$WORK/first-object" <<'NVCC'
#!/bin/bash
# Each architecture takes minutes, so only the first stays.
words=() architectures=0
for word; do
  if [[ $word == arch=* ]] && ((architectures++)); then unset 'words[-1]'; else words+=("$word"); fi
done
"$CUDA_HOME/bin/nvcc" "${words[@]}" || exit
while [[ $1 != -o ]]; do shift; done
cp "$2" "$WORK/first.o"
exit 1
NVCC
  chmod +x "$WORK/first-object"
  export PYTORCH_NVCC=$WORK/first-object
}
