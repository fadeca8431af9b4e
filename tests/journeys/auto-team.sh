# shellcheck shell=bash
# A fresh clone of a uv project that uses others' sdists. `uv sync` is all that anyone types.
on_path uv
own_wheels
UV_PYTHON=$(command -v python3)
export UV_PYTHON

# project TORCH SDIST
project() {
  cat >pyproject.toml <<TOML
[project]
name = "team"
version = "1"
requires-python = ">=3.10"
dependencies = ["torch==$1", "$2"]

[tool.uv]
environments = ["sys_platform == 'linux'"]
dependency-metadata = [{ name = "causal-conv1d", version = "1.5.2", requires-dist = ["torch"] }]

[tool.uv.extra-build-dependencies]
$2 = ["$TOOL", "$AUTO", { requirement = "torch", match-runtime = true }]

[tool.uv.extra-build-variables]
causal-conv1d = { CAUSAL_CONV1D_FORCE_BUILD = "TRUE" }
TOML
}

step "PyCUDA, and again after a change of CUDA release"
for torch in 2.8.0 2.11.0; do
  project "$torch" pycuda
  uv sync 2>&1 | tee log
  grep 'Built pycuda' log
done

step "the first CUDA object of causal-conv1d"
project 2.8.0 causal-conv1d
sed -i 's/"causal-conv1d"\]$/"causal-conv1d==1.5.2"]/' pyproject.toml
first_cuda_object_only
uv sync || :
readelf --sections --wide "$WORK/first.o" | grep nv_fatbin
