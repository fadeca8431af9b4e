# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# CTranslate2 4.4 needs cuDNN 8, and PyTorch pins cuDNN 9. The printed way out is a later CTranslate2.
new_venv env torch==2.8.0 ctranslate2==4.4.0
cuda-shim doctor --prefix env --runtime-only >report && exit 1
grep 'error\[library-conflict\]: ctranslate2 4.4.0 needs cuDNN 8 .* but torch 2.8.0 needs cuDNN 9' report
step "fix leaves the choice to the user"
before=$(packages_of env)
cuda-shim fix --prefix env --runtime-only --yes && exit 1
[[ $(packages_of env) == "$before" ]]

step "the printed fix"
eval "$(sed -n "s/^  fix: \(.*ctranslate2>=.*\)/\1/p" report)"
cuda-shim install --prefix env
cuda-shim doctor --prefix env --runtime-only

step "4.5 has a renamed cuDNN 9, which opens its sublibraries by name"
add_packages env ctranslate2==4.5.0
env/bin/python "$SOURCES/loads_by_name.py" ctranslate2 libcublas.so.12 libcudnn_{ops,cnn,graph}.so.9
