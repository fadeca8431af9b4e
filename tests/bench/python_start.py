"""python_start.py CUDA_SHIM PREFIX: what the Python hook adds to `python -c pass` in that environment."""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median

from measure import milliseconds

MILLISECOND_LIMIT = 1
ROUNDS = 20
STARTS_PER_ROUND = 25


def start_times(shim: Path, prefix: Path, *install_flags: str) -> list[float]:
    """Nothing is activated. The first start is left out, since it writes the bytecode."""
    variables = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"]}
    install = [shim, "install", "--prefix", prefix, *install_flags]
    subprocess.run(install, env=variables, check=True, capture_output=True)
    return [milliseconds([prefix / "bin/python", "-c", "pass"], variables) for _ in range(STARTS_PER_ROUND + 1)][1:]


def print_hook_cost(shim: Path, prefix: Path) -> list[str]:
    """Returns the targets that were missed. The two sides take turns, so a change in the load reaches both."""
    without, hooked = [], []
    for _ in range(ROUNDS):
        without.append(median(start_times(shim, prefix, "--no-python-hook")))
        hooked.append(median(start_times(shim, prefix)))
    added = median(after - before for before, after in zip(without, hooked))
    print("| `python -c pass` | With the hook | Added | Target |")
    print("| --- | --- | --- | --- |")
    print(f"| {median(without):.2f} ms | {median(hooked):.2f} ms | {added:.2f} ms | {MILLISECOND_LIMIT} ms |")
    return [f"the Python hook adds over {MILLISECOND_LIMIT} ms"] if added > MILLISECOND_LIMIT else []


if __name__ == "__main__":
    sys.exit(1 if print_hook_cost(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()) else 0)
