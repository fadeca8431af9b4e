# shellcheck shell=bash
# Build tools. `bin` is on every test's PATH, and holds the newest CMake, with pkgconf as `pkg-config`.

conda_env "$PIECE/common" meson=1.12 ninja=1.13 pkgconf=2.5 shellcheck=0.11 just=1.48 strace=7.2
conda_env "$PIECE/freedesktop" pkg-config=0.29.2
for version in 3.18.4 3.22.3 3.28.4 4.4.4; do
  conda_env "$PIECE/cmake-${version%.*}" "cmake=$version"
done

mkdir "$PIECE/bin"
ln -s "$PIECE"/common/bin/{meson,ninja,pkgconf,python3,shellcheck,just,strace} "$PIECE/cmake-4.4/bin/cmake" \
  "$CUDA_SHIM_LAB/micromamba/bin/micromamba" "$PIECE/bin"
ln -s pkgconf "$PIECE/bin/pkg-config"
