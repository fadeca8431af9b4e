# shellcheck shell=bash
# A package lists cuda-shim-auto among its build requirements. Each builder meets each backend and CUDA major once.
on_path uv cmake ninja
own_wheels
unset TORCH_CUDA_ARCH_LIST
cp "$SOURCES"/../../data/packages/* .
# The system's Python may lack its headers.
python=$(command -v python3)

# imports_after BUILDER BACKEND MODULE RELEASE REQUIREMENTS: builds the package, and imports it in another environment.
imports_after() {
  step "$1, $2, CUDA $4"
  rm -rf build dist "$WORK/env"
  printf '[build-system]\nrequires = ["%s", "%s", "%s", %s]\nbuild-backend = "%s"\n' "$2" "$TOOL" "$AUTO" "$5" "$3" >pyproject.toml
  printf '[project]\nname = "small"\nversion = "1"\ndependencies = [%s]\n' "$5" >>pyproject.toml
  uv venv --quiet --seed --python "$python" "$WORK/env"
  case $1 in
    pip) "$WORK/env/bin/pip" install . ;;
    uv) uv build --wheel --python "$python" ;;
    build) uv run --no-project --python "$python" --with build python -m build --wheel ;;
  esac
  [[ $1 == pip ]] || add_packages "$WORK/env" dist/*.whl
  local first=
  [[ $2 != setuptools ]] || first='import torch;'
  (cd / && "$WORK/env/bin/python" -c "${first}import small._small as it; print(it.versions())") | grep "compiled with $4, loaded $4"
}

cuda_12='"nvidia-cuda-runtime-cu12==12.9.79", "nvidia-cuda-nvrtc-cu12==12.9.86"'
cuda_13='"nvidia-cuda-runtime==13.0.96", "nvidia-cuda-nvrtc==13.0.88"'
imports_after build scikit-build-core scikit_build_core.build 12.9 "$cuda_12"
imports_after uv scikit-build-core scikit_build_core.build 13.0 "$cuda_13"
imports_after pip meson-python mesonpy 12.9 "$cuda_12"
imports_after build meson-python mesonpy 13.0 "$cuda_13"
imports_after uv setuptools setuptools.build_meta 12.8 '"torch==2.8.0"'
imports_after uv setuptools setuptools.build_meta 13.0 '"torch==2.11.0"'
