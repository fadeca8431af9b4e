# shellcheck shell=bash
# gold and lld, under the names that the compiler's -fuse-ld looks for.

conda_env "$PIECE/packages" binutils_impl_linux-64=2.40 lld=22.1
mkdir "$PIECE/bin"
ln -s "$PIECE/packages/bin/x86_64-conda-linux-gnu-ld.gold" "$PIECE/bin/ld.gold"
ln -s "$PIECE/packages/bin/ld.lld" "$PIECE/bin/ld.lld"
