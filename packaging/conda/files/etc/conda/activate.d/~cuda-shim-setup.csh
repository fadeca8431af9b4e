# Sets the environment up once. conda has listed the hooks by now, so the one that this writes must be run from here.
if ( ! -e "$CONDA_PREFIX/lib/cuda-shim/manifest.toml" ) then
  if ( { "$CONDA_PREFIX/libexec/cuda-shim-setup" } ) then
    source "$CONDA_PREFIX/etc/conda/activate.d/~~cuda-shim.csh"
  endif
endif
