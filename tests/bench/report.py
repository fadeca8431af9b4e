"""Runs rounds of measurements and prints their medians. Exits 1 if a target is missed."""

import argparse
import sys
import tempfile
from math import floor
from pathlib import Path
from statistics import median
from typing import NamedTuple

from crowd import crowded_copy, huge_copy, package_count
from link import print_link_cost
from measure import Environment, megabytes, milliseconds
from python_start import print_hook_cost

CROWDING = 10
SLOWDOWN_LIMIT = 2
HUGE_LIMIT = 3
MEGABYTE_LIMIT = 20
Rounds = list[dict[str, float]]


class Row(NamedTuple):
    key: str
    label: str
    peer: str
    target: int


ROWS = [
    Row("list", "`list --json`", "pathfinder", 20),
    Row("first install", "first `install`", "pathfinder", 3),
    Row("repeated install", "`install`, nothing changed", "pathfinder", 10),
    Row("run", "`run -- true`, after `install`", "pathfinder", 25),
    Row("hook", "the conda hook, nothing changed", "micromamba", 2),
    Row("config", "`find_package(CUDAToolkit CONFIG)`", "module", 100),
    Row("doctor", "`doctor`", "cuda-doctor", 15),
]
PEERS = {
    "pathfinder": "`cuda-pathfinder`",
    "micromamba": "`micromamba shell activate`",
    "module": "CMake 4.4's module",
    "cuda-doctor": "`cuda-doctor diagnose`",
}


def middle(rounds: Rounds, key: str) -> float:
    return median(measured[key] for measured in rounds)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def print_header(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_ratios(ours: Rounds, peers: Rounds) -> list[str]:
    """Returns the targets that were missed, as do `print_scaling` and `print_huge`."""
    missed = []
    print_header("cuda-shim", "Time", "Peer", "Peer's time", "Times faster", "Target")
    for row in ROWS:
        time, peer = middle(ours, row.key), middle(peers, row.peer)
        # Rounded down, so that a miss never reads as the target.
        ratio = floor(peer / time * 10) / 10
        print_row(row.label, f"{time:.1f} ms", PEERS[row.peer], f"{peer:.0f} ms", ratio, row.target)
        if ratio < row.target:
            missed.append(f"{row.label} is not {row.target} times faster than its peer")
    return missed


def print_scaling(ours: Rounds, crowded: Rounds, memory: Rounds, packages: int) -> list[str]:
    missed = []
    more = packages * CROWDING
    print_header("cuda-shim", f"Time with {more} packages", f"Against {packages} packages", "Peak memory")
    for row in ROWS:
        time = middle(crowded, row.key)
        slowdown = time / middle(ours, row.key)
        peak = max(measured.get(row.key, 0) for measured in memory)
        print_row(row.label, f"{time:.1f} ms", f"{slowdown:.2f}×", f"{peak:.1f} MB" if peak else "not measured")
        if slowdown > SLOWDOWN_LIMIT:
            missed.append(f"{row.label} is over {SLOWDOWN_LIMIT} times slower among more packages")
        if peak >= MEGABYTE_LIMIT:
            missed.append(f"{row.label} takes {MEGABYTE_LIMIT} MB or more")
    return missed


def list_milliseconds(environment: Environment) -> float:
    return milliseconds([environment.shim, "list", "--json"], environment.shimmed)


def print_huge(usual: Environment, huge: Environment, rounds: int) -> list[str]:
    usual.quietly("install")
    pairs = [(list_milliseconds(usual), list_milliseconds(huge)) for _ in range(rounds)]
    time, huge_time = map(median, zip(*pairs))
    print(f"`list --json` in the huge environment: {huge_time:.1f} ms, {huge_time / time:.2f}×")
    if huge_time > time * HUGE_LIMIT:
        return [f"`list` is over {HUGE_LIMIT} times slower in the huge environment"]
    return []


def parse_options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("shim", type=Path)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--rounds", type=int, default=21)
    return parser.parse_args()


def main() -> int:
    options = parse_options(__doc__)

    with tempfile.TemporaryDirectory(dir=options.prefix.parent) as scratch:
        usual = Environment(options.shim, options.prefix)
        usual.quietly("uninstall")
        crowded_copy(options.prefix, Path(scratch, "crowded"), CROWDING)
        crowded = Environment(options.shim, Path(scratch, "crowded"))
        # Each round measures everything once, so a change in the machine's load reaches both sides.
        _warm_up, *rounds = [(usual.peers(), usual.times(), crowded.times()) for _ in range(options.rounds + 1)]
        memory = [usual.commands(megabytes), crowded.commands(megabytes)]

    peers, ours, among_more = map(list, zip(*rounds))
    missed = print_ratios(ours, peers)
    print()
    missed += print_scaling(ours, among_more, memory, package_count(options.prefix))
    print()
    missed += print_hook_cost(options.shim, options.prefix)
    print()
    missed += print_link_cost(options.shim, options.prefix)
    print()
    with tempfile.TemporaryDirectory(dir=options.prefix.parent) as scratch:
        usual.quietly("uninstall")
        huge_copy(options.prefix, Path(scratch, "huge"))
        missed += print_huge(usual, Environment(options.shim, Path(scratch, "huge")), options.rounds)
    for target in missed:
        print("missed:", target, file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
