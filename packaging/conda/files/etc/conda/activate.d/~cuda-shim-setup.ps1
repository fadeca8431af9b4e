# Sets the environment up once. conda has listed the hooks by now, so the one that this writes must be run from here.
if (-not (Test-Path -LiteralPath "$env:CONDA_PREFIX/lib/cuda-shim/manifest.toml")) {
    & "$env:CONDA_PREFIX/libexec/cuda-shim-setup"
    if ($LASTEXITCODE -eq 0) {
        . "$env:CONDA_PREFIX/etc/conda/activate.d/~~cuda-shim.ps1"
    }
    $global:LASTEXITCODE = 0
}
