# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# JAX takes ptxas from CUDA_ROOT before its own wheel, and the toolkit for builds is an older one.
new_venv env 'jax[cuda12]'
"$SOURCES/../../lab/provision" conda128-whole
export PATH=$CUDA_SHIM_LAB/conda128-whole/bin:$PATH
ptxas_of_jax() { "$("$@" -c 'import jax._src.lib as lib; print(lib.cuda_path)')/bin/ptxas" --version; }

cuda-shim install --prefix env | grep '^CUDA  *12\.8'
step "with nothing activated, under run, and activated"
ptxas_of_jax env/bin/python | grep 'release 12\.9'
ptxas_of_jax cuda-shim run --prefix env -- python | grep 'release 12\.9'
. env/bin/activate
ptxas_of_jax python | grep 'release 12\.9'
"$CUDA_HOME/bin/nvcc" --version | grep 'release 12\.8'
