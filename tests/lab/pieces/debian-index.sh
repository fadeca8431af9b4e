# shellcheck shell=bash
# The list of Debian 12's packages, for apt to resolve printed commands against.

mkdir "$PIECE"
debian_index main contrib non-free non-free-firmware >"$PIECE/Packages"
