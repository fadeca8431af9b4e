# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# A later cuDNN has a sublibrary that PyTorch's lacks.
new_venv env torch==2.8.0
new_venv other
add_packages other --no-deps nvidia-cudnn-cu12
ours=$(echo env/lib/python3.*/site-packages/nvidia/cudnn/lib)
theirs=$(echo "$PWD"/other/lib/python3.*/site-packages/nvidia/cudnn/lib)
extra=$(comm -13 <(ls "$ours") <(ls "$theirs") | grep -m 1 '^libcudnn_')

export LD_LIBRARY_PATH=$theirs
cuda-shim doctor --prefix env --runtime-only >report && exit 1
grep -A 5 'error\[foreign-sublibrary\]: cuDNN 9.10.2' report | grep "$extra"
step "the printed fix"
eval "$(sed -n '/foreign-sublibrary/,/^$/s/^  fix: //p' report)"
cuda-shim doctor --prefix env --runtime-only
