# shellcheck shell=bash
# Puts the packagers on PATH. They are no piece of the lab, because the tests do not need them.

# shellcheck source=tests/lab/installers.sh
. tests/lab/installers.sh
provision=$PWD/tests/lab/provision
need() { "$provision" "$@"; }

packagers=$CUDA_SHIM_LAB/packagers
if ! cmp -s packaging/tools.sh "$packagers/done"; then
  rm -rf "$packagers"
  conda_env "$packagers/conda" rattler-build=0.63 patchelf
  wheel_env "$packagers/wheels" maturin==1.17.0 ziglang==0.15.2 uv
  cp packaging/tools.sh "$packagers/done"
fi
PATH=$packagers/wheels/bin:$packagers/conda/bin:$PATH
