# Sets the environment up once. conda has listed the hooks by now, so the one that this writes must be run from here.
if not test -e "$CONDA_PREFIX/lib/cuda-shim/manifest.toml"; and "$CONDA_PREFIX/libexec/cuda-shim-setup"
    source "$CONDA_PREFIX/etc/conda/activate.d/~~cuda-shim.fish"
end
