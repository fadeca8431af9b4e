# shellcheck shell=bash
# micromamba: the machine's own, or else conda-forge's, fetched by a conda client that comes as a wheel.

if found=$(command -v micromamba); then
  mkdir -p "$PIECE/bin"
  ln -s "$found" "$PIECE/bin/micromamba"
else
  client=$(mktemp -d)
  wheel_env "$client" py-rattler==0.30.0
  "$client/bin/python" - "$PIECE" "$client/cache" <<'PYTHON'
import asyncio
import sys

from rattler import Gateway, VirtualPackage, install, solve


async def main(prefix: str, cache: str) -> None:
    records = await solve(
        ["conda-forge"], ["micromamba=2.9"], gateway=Gateway(cache), virtual_packages=VirtualPackage.detect()
    )
    await install(records, prefix, cache_dir=cache, show_progress=False)


asyncio.run(main(*sys.argv[1:]))
PYTHON
  rm -rf "$client"
fi
"$PIECE/bin/micromamba" --version
