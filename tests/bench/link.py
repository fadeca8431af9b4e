"""link.py CUDA_SHIM PREFIX: what activation adds to a link without CUDA. CC names the compiler."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from shutil import which
from statistics import median

from measure import Command, milliseconds

MILLISECOND_LIMIT = 5
ROUNDS = 200


def print_link_cost(shim: Path, prefix: Path) -> list[str]:
    """Returns the targets that were missed. The two sides take turns, so a change in the load reaches both."""
    plain = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"]}
    settings = subprocess.check_output([shim, "env", "--prefix", prefix, "--format", "json"], env=plain)
    activated = plain | json.loads(settings)["variables"]
    name = os.environ.get("CC", "gcc")
    compiler = which(name) or name
    with tempfile.TemporaryDirectory() as folder:
        main = Path(folder, "main.o")
        subprocess.run([compiler, "-c", "-x", "c", "-", "-o", main], input=b"int main(void) { return 0; }", check=True)
        link: Command = [compiler, main, "-o", Path(folder, "main")]
        times = [(milliseconds(link, plain), milliseconds(link, activated)) for _ in range(ROUNDS)]
    without, with_script = (median(side) for side in zip(*times))
    added = median(after - before for before, after in times)
    print("| A link without CUDA | Activated | Added | Target |")
    print("| --- | --- | --- | --- |")
    print(f"| {without:.2f} ms | {with_script:.2f} ms | {added:.2f} ms | {MILLISECOND_LIMIT} ms |")
    return [f"activation adds over {MILLISECOND_LIMIT} ms to a link"] if added > MILLISECOND_LIMIT else []


if __name__ == "__main__":
    sys.exit(1 if print_link_cost(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()) else 0)
