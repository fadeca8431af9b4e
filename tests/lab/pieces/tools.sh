# shellcheck shell=bash
# Build tools. `bin` is on every lab test's PATH, and holds the newest CMake, with pkgconf as `pkg-config`.

conda_env "$PIECE/common" meson=1.12 ninja=1.13 pkgconf=2.5 shellcheck=0.11 just=1.48 strace=7.2
need cmake-4.4

mkdir "$PIECE/bin"
ln -s "$PIECE"/common/bin/{meson,ninja,pkgconf,python3,shellcheck,just,strace} "$CUDA_SHIM_LAB/cmake-4.4/bin/cmake" \
  "$CUDA_SHIM_LAB/micromamba/bin/micromamba" "$PIECE/bin"
ln -s pkgconf "$PIECE/bin/pkg-config"
