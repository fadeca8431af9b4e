# shellcheck shell=bash
# NVIDIA's reader of fatbins, which ours is compared with.

wheel_env "$PIECE" nvidia-cuda-cuobjdump==13.5.76
