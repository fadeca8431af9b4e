# shellcheck shell=bash
# The shells, environment managers and module system that activation is tested in.

conda_env "$PIECE/packages" python=3.12 conda=26.7 conda-pack=0.9 pixi=0.69 uv=0.12 virtualenv=21 python-dotenv=1 \
  zsh=5.9 fish=4 tcsh=6.24 powershell=7 lmod=8.7 strace=7

# Only these go on PATH, so that the packages' Python and libraries stay out of the way.
mkdir "$PIECE/bin"
for program in conda conda-pack pixi uv virtualenv zsh fish tcsh strace; do
  ln -s "$PIECE/packages/bin/$program" "$PIECE/bin/$program"
done
ln -s "$PIECE/packages/powershell/pwsh" "$PIECE/bin/pwsh"
