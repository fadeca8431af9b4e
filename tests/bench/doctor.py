"""Measures `doctor` beside `env-doctor check`, in a venv with PyTorch and 200 packages. Exits 1 if it is too slow."""

import shutil
import subprocess
import sys
import tempfile
from math import floor
from pathlib import Path
from statistics import median

from crowd import package_count, site_packages
from measure import Variables, milliseconds
from report import parse_options, print_header, print_row

PACKAGES = 200
TARGET = 20
# env-doctor downloads these into the home folder once a day. With fresh copies there, it uses no network.
PEER_CACHES = {
    "compatibility.json": ".env_doctor_cache.json",
    "inference_engines.json": ".env_doctor_engines_cache.json",
}


def shell_variables(prefix: Path, home: Path) -> Variables:
    for bundled, cached in PEER_CACHES.items():
        shutil.copyfile(site_packages(prefix) / "env_doctor/data" / bundled, home / cached)
    return {"HOME": str(home), "PATH": f"{prefix}/bin:/usr/bin:/bin", "VIRTUAL_ENV": str(prefix), "LANG": "C.UTF-8"}


def one_round(shim: Path, prefix: Path, variables: Variables) -> dict[str, float]:
    """Both doctors exit 1 here, since PyTorch's wheels alone compile nothing and there may be no GPU."""
    subprocess.run([shim, "uninstall"], env=variables, check=True, capture_output=True)
    times = {
        "peer": milliseconds([prefix / "bin/env-doctor", "check"], variables, may_exit_1=True),
        "`doctor`, before any `install`": milliseconds([shim, "doctor"], variables, may_exit_1=True),
    }
    subprocess.run([shim, "install"], env=variables, check=True, capture_output=True)
    times["`doctor`, after `install`"] = milliseconds([shim, "doctor"], variables, may_exit_1=True)
    return times


def main() -> int:
    options = parse_options(__doc__)
    count = package_count(options.prefix)
    if count < PACKAGES:
        sys.exit(f"{options.prefix} has {count} packages, and the target is for {PACKAGES}")

    with tempfile.TemporaryDirectory() as home:
        variables = shell_variables(options.prefix, Path(home))
        _warm_up, *rounds = [one_round(options.shim, options.prefix, variables) for _ in range(options.rounds + 1)]
    times = {label: median(measured[label] for measured in rounds) for label in rounds[0]}
    peer = times.pop("peer")

    print_header(f"With PyTorch and {count} packages", "Time", "`env-doctor check`", "Times faster", "Target")
    for label, time in times.items():
        print_row(label, f"{time:.1f} ms", f"{peer:.0f} ms", floor(peer / time * 10) / 10, TARGET)
    if peer / max(times.values()) < TARGET:
        print(f"missed: `doctor` is not {TARGET} times faster than `env-doctor check`", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
