# shellcheck shell=bash
# CUDA 13.0's wheels for aarch64, and Debian's cross compiler and emulator, unpacked.

wheel_env "$PIECE/pip" --platform manylinux2014_aarch64 --platform manylinux_2_27_aarch64 --target "$PIECE/site-packages" \
  nvidia-{cuda-nvcc,cuda-crt,nvvm,cuda-nvrtc}==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85 --no-deps

debian_packages "$PIECE/debian" {gcc,g++,cpp}-12-aarch64-linux-gnu binutils-aarch64-linux-gnu qemu-user-static \
  {libc6,libc6-dev,linux-libc-dev,libgcc-s1,libgcc-12-dev,libstdc++6,libstdc++-12-dev}-arm64-cross
mkdir "$PIECE/bin"
ln -s ../debian/usr/bin/qemu-aarch64-static "$PIECE/bin/qemu-aarch64"
for name in gcc g++; do
  printf '#!/bin/bash\nLD_LIBRARY_PATH=%q exec %q --sysroot=%q "$@"\n' "$PIECE/debian/usr/lib/x86_64-linux-gnu" \
    "$PIECE/debian/usr/bin/aarch64-linux-gnu-$name-12" "$PIECE/debian" >"$PIECE/bin/aarch64-linux-gnu-$name"
  chmod +x "$PIECE/bin/aarch64-linux-gnu-$name"
done
