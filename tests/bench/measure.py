"""Takes single measurements of cuda-shim and its peers in one conda environment."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from shutil import which

HERE = Path(__file__).parent
Command = list[str | Path]
Variables = dict[str, str]
Meter = Callable[[Command, Variables], float]


def milliseconds(command: Command, variables: Variables, may_exit_1: bool = False) -> float:
    """From the start of the process to its end, with no shell in between."""
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(command[0], command, variables, file_actions=quiet), 0)
    elapsed = time.perf_counter() - start
    code = os.waitstatus_to_exitcode(status)
    if code != 0 and not (may_exit_1 and code == 1):
        raise subprocess.CalledProcessError(code, command)
    return elapsed * 1000


def megabytes(command: Command, variables: Variables) -> float:
    """Peak resident memory. GNU time starts the command, because a child of Python inherits Python's peak."""
    result = subprocess.run(["time", "-f", "%M", *command], env=variables, check=True, capture_output=True, text=True)
    return int(result.stderr.splitlines()[-1]) * 1024 / 1e6


def find_package_milliseconds(mode: str, variables: Variables) -> float:
    """The time inside `find_package(CUDAToolkit)` in a fresh build folder, from CMake's own trace."""
    with tempfile.TemporaryDirectory() as build:
        trace = Path(build, "trace.json")
        profiling = ["--profiling-format=google-trace", f"--profiling-output={trace}"]
        command = ["cmake", "-S", HERE, "-B", build, "-G", "Ninja", f"-DMODE={mode}", *profiling]
        subprocess.run(command, env=variables, check=True, stdout=subprocess.DEVNULL)
        events = json.loads(trace.read_text())
    begun = []
    for event in events:
        if event["ph"] == "B":
            begun.append(event)
        elif (begin := begun.pop())["name"] == "find_package" and "CUDAToolkit" in begin["args"]["functionArgs"]:
            return (event["ts"] - begin["ts"]) / 1000
    raise LookupError("the trace has no find_package(CUDAToolkit)")


def hook_milliseconds(prefix: Path, variables: Variables) -> float:
    """The time that bash spends in our activation hook, by its own clock."""
    script = 'start=$EPOCHREALTIME; . "$0"; end=$EPOCHREALTIME; [[ $CUDA_HOME == */cuda-shim/* ]] && echo $start $end'
    hook = prefix / "etc/conda/activate.d/~~cuda-shim.sh"
    start, end = subprocess.check_output(["bash", "-c", script, hook], env=variables | {"LC_ALL": "C"}).split()
    return (float(end) - float(start)) * 1000


class Environment:
    """A prefix, with the variables that activating it gives before and after `cuda-shim install`."""

    def __init__(self, shim: Path, prefix: Path) -> None:
        self.shim, self.prefix = shim, prefix
        self.quietly("uninstall")
        self.plain = self.activate()
        self.quietly("install")
        self.shimmed = self.activate()

    def quietly(self, action: str) -> None:
        subprocess.run([self.shim, action, "--prefix", self.prefix], check=True, capture_output=True)

    def activate(self) -> Variables:
        script = 'eval "$(micromamba shell activate --shell bash --prefix "$0")" && env -0'
        output = subprocess.check_output(["bash", "-c", script, self.prefix], text=True)
        return dict(entry.split("=", 1) for entry in output.split("\0") if entry)

    def peers(self) -> dict[str, float]:
        """The peers see the environment as it is without cuda-shim."""
        self.quietly("uninstall")
        activate: Command = [which("micromamba") or "micromamba", "shell", "activate", "-s", "bash", "-p", self.prefix]
        return {
            "micromamba": milliseconds(activate, dict(os.environ)),
            "pathfinder": milliseconds([self.prefix / "bin/python", HERE / "pathfinder_peer.py"], self.plain),
            "module": find_package_milliseconds("MODULE", self.plain),
            "cuda-doctor": milliseconds([self.prefix / "bin/cuda-doctor", "diagnose"], self.plain),
        }

    def commands(self, meter: Meter) -> dict[str, float]:
        self.quietly("uninstall")
        return {
            "first install": meter([self.shim, "install"], self.plain),
            "repeated install": meter([self.shim, "install"], self.shimmed),
            "list": meter([self.shim, "list", "--json"], self.shimmed),
            "run": meter([self.shim, "run", "--", "true"], self.plain),
            "doctor": meter([self.shim, "doctor"], self.shimmed),
        }

    def times(self) -> dict[str, float]:
        return self.commands(milliseconds) | {
            "hook": hook_milliseconds(self.prefix, self.plain),
            "config": find_package_milliseconds("CONFIG", self.shimmed),
        }
