# shellcheck shell=bash
# One project with the newest PyTorch. After `install`, an extension builds however its Python is started.
on_path uv
uv init --bare --python /usr/bin/python3
uv add --quiet torch==2.16.0 setuptools ninja ipykernel
cuda-shim fix --yes
new_venv "$WORK/tools" poetry tox jupyter-client
small=$SOURCES/load_small.py

step "without the hook it fails"
if CUDA_SHIM_DISABLE=1 uv run python "$small"; then exit 1; fi
step ".venv/bin/python"
.venv/bin/python "$small"
step "uv run"
uv run python "$small"
step "uv run --with, which puts another environment on top"
uv run --with six python "$small"
step "poetry run"
"$WORK/tools/bin/poetry" run python "$small"

step "a Jupyter kernel, whose server is in another environment"
.venv/bin/python -m ipykernel install --user --name project
kernel_code="import runpy; runpy.run_path('$small')
listing = get_ipython().getoutput('cuda-shim list')
assert listing.grep('using the prefix $PWD/.venv'), listing"
(cd "$HOME" && "$WORK/tools/bin/python" "$SOURCES/in_kernel.py" project "$kernel_code")

step "tox, in an environment of its own"
cat >tox.ini <<END
[testenv]
skip_install = true
allowlist_externals = cuda-shim, uv
pass_env = TORCH_CUDA_ARCH_LIST, UV_*
commands_pre =
    uv sync --quiet --active --inexact
    cuda-shim fix --yes
commands = python $small
END
"$WORK/tools/bin/tox" run -e py

step "uninstall leaves nothing"
cuda-shim uninstall
if find .venv -iname '*cuda?shim*' | grep .; then exit 1; fi
