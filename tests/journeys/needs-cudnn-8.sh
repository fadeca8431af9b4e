# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# CTranslate2 4.4 needs cuDNN 8, and PyTorch pins cuDNN 9. Each gets its own.
new_venv env torch==2.8.0 ctranslate2==4.4.0 'setuptools<80'
cuda-shim doctor --prefix env --runtime-only >report && exit 1
grep 'error\[missing-library\]: ctranslate2 4.4.0 needs libcudnn.so.8' report
before=$(records_of env)
cuda-shim fix --prefix env --runtime-only --yes
[[ $(records_of env) == "$before" ]]
cuda-shim doctor --prefix env --runtime-only
env/bin/python "$SOURCES/loads_by_name.py" ctranslate2 libcublas.so.12 libcudnn_{ops,cnn}_infer.so.8
env/bin/python -c 'import ctranslate2, torch; assert torch.backends.cudnn.version() >= 90000'

step "4.5 has a renamed cuDNN 9, which opens its sublibraries by name"
add_packages env ctranslate2==4.5.0
env/bin/python "$SOURCES/loads_by_name.py" ctranslate2 libcublas.so.12 libcudnn_{ops,cnn,graph}.so.9
