# shellcheck shell=bash source-path=SCRIPTDIR disable=SC1091
# A Poetry project with its environment in Poetry's cache, and CUDA's runtime as its only package.
on_path cmake ninja
new_venv "$WORK/poetry" poetry
ln -s "$WORK/poetry/bin/poetry" "$WORK/bin"
poetry init --no-interaction --name 'My_App' --python '>=3.10'
poetry env use /usr/bin/python3
poetry add nvidia-cuda-runtime==13.0.96
prefix=$(poetry env info --path)
one_fix_is_enough "$prefix"
step "poetry sync"
as_user poetry sync --no-root
. "$prefix/bin/activate"
cmake_project_starts
