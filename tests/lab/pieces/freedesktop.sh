# shellcheck shell=bash
# freedesktop's pkg-config, the other reader of .pc files beside pkgconf.

conda_env "$PIECE" pkg-config=0.29.2
