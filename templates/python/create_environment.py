"""create_environment.py FOLDER SPEC...: install conda-forge's packages where the machine has no conda.

py-rattler solves and downloads. It reads the usual proxy variables and SSL_CERT_FILE by itself.
"""

from __future__ import annotations

import asyncio
import os
import re
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve  # type: ignore[import-not-found, unused-ignore]


def channel() -> str:
    """conda-forge, at the mirror that conda's `channel_alias` setting names if there is one."""
    alias = os.environ.get("CONDA_CHANNEL_ALIAS")
    settings = Path(os.environ.get("CONDARC") or Path.home() / ".condarc")
    if not alias and settings.is_file():
        line = re.search(r"^channel_alias:\s*['\"]?([^\s'\"]+)", settings.read_text(encoding="utf-8-sig"), re.MULTILINE)
        alias = line.group(1) if line else None
    return f"{alias.rstrip('/')}/conda-forge" if alias else "conda-forge"


async def create(folder: str, specs: list[str]) -> None:
    # The cache goes with this script's temporary folder.
    cache = Path(__file__).parent / "cache"
    records = await solve([channel()], specs, gateway=Gateway(cache), virtual_packages=VirtualPackage.detect())
    for record in records:
        print(f"  + {record.name.normalized} {record.version}", flush=True)
    await install(records, folder, cache_dir=cache, show_progress=sys.stderr.isatty())


def main() -> int:
    try:
        asyncio.run(create(sys.argv[1], sys.argv[2:]))
    except KeyboardInterrupt:
        return 130
    except Exception as error:  # noqa: BLE001  # rattler's errors have no common base, and their text is the whole story.
        print(f"rattler: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
