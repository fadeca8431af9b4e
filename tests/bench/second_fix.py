"""second_fix.py CUDA_SHIM UV: `fix` for CUDA 12 with an empty cache, and then in a second environment."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import milliseconds

TARGET = 5
ROUNDS = 3
RUNTIME = "nvidia-cuda-runtime-cu12==12.9.79"


def fix_times(shim: Path, uv: Path, folder: Path) -> list[float]:
    variables = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache")}
    times = []
    for prefix in (folder / "first", folder / "second"):
        subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, prefix], check=True)
        subprocess.run([uv, "pip", "install", "--quiet", "--python", prefix / "bin/python", RUNTIME], check=True)
        times.append(milliseconds([shim, "fix", "--yes", "--prefix", prefix], variables))
    return times


def main(shim: Path, uv: Path) -> int:
    rounds = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            rounds.append(fix_times(shim, uv, Path(folder)))
    first, second = map(median, zip(*rounds))
    print("| First `fix` | In a second environment | Times faster | Target |")
    print("| --- | --- | --- | --- |")
    print(f"| {first:.0f} ms | {second:.0f} ms | {first / second:.1f} | {TARGET} |")
    return 0 if first >= second * TARGET else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
