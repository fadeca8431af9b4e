# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# A pixi project whose CUDA is in another environment than the default.
on_path pixi cmake ninja
cat >pixi.toml <<'TOML'
[workspace]
channels = ["conda-forge"]
platforms = ["linux-64"]

[feature.cuda.dependencies]
cuda-version = "12.4.*"
cuda-cudart-dev = "*"

[environments]
gpu = ["cuda"]
TOML
export PIXI_TLS_ROOT_CERTS=native
pixi install --all
one_fix_is_enough "$PWD/.pixi/envs/gpu"
step "pixi install"
as_user pixi install --all --locked
test ! -e .pixi/envs/default/bin/nvcc
set +u
eval "$(pixi shell-hook --environment gpu --no-completions)"
cmake_project_starts
