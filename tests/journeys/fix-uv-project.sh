# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# The newest PyTorch in a uv project, where `uv sync` removes whatever the project does not list.
on_path uv
uv init --bare --python /usr/bin/python3
uv add --quiet torch setuptools deepspeed
one_fix_is_enough "$PWD/.venv"
step "uv sync"
as_user uv sync
. .venv/bin/activate
step "an extension"
extension_builds python
step "DeepSpeed's transformer op"
DS_ACCELERATOR=cuda python -c 'from deepspeed.ops.op_builder import TransformerBuilder; TransformerBuilder().load()'
