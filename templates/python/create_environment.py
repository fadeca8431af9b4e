"""Install conda-forge's packages where the machine has no conda.

create_environment.py CLIENT CACHE FOLDER specs SPEC...
create_environment.py CLIENT CACHE FOLDER records FILE...

CLIENT is the folder that holds py-rattler, which solves and downloads. It reads the usual proxy variables and
SSL_CERT_FILE by itself. The channel is in CUDA_SHIM_CHANNEL, since its address may hold a password.
"""

from __future__ import annotations

import asyncio
import os
import sys
from pathlib import Path


async def create(cache: Path, folder: str, kind: str, arguments: list[str]) -> None:
    import rattler  # type: ignore[import-not-found, unused-ignore]  # noqa: PLC0415

    if kind == "records":
        records = [rattler.PrefixRecord.from_path(Path(path)) for path in arguments]
    else:
        channels = [os.environ["CUDA_SHIM_CHANNEL"]]
        virtual = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env())
        records = await rattler.solve(channels, arguments, gateway=rattler.Gateway(cache), virtual_packages=virtual)
    await rattler.install(records, folder, cache_dir=cache, show_progress=sys.stderr.isatty())


def main() -> int:
    client, cache, folder, kind, *arguments = sys.argv[1:]
    sys.path.insert(0, client)
    try:
        asyncio.run(create(Path(cache), folder, kind, arguments))
    except KeyboardInterrupt:
        return 130
    except Exception as error:  # noqa: BLE001  # rattler's errors have no common base, and their text is the whole story.
        print(f"rattler: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    status = main()
    sys.stderr.flush()
    # rattler's threads can crash a Python that shuts down, after the work is done.
    os._exit(status)
