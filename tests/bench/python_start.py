"""python_start.py CUDA_SHIM PREFIX: what the Python hook adds to `python -c pass`, there and in venvs of its Python."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from measure import HERE, Variables, milliseconds

MILLISECOND_LIMIT = 2
ROUNDS = 10
STARTS_PER_ROUND = 25
PLAIN = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"]}


class Case:
    """A prefix that nothing has activated, and the variables that its Python starts with."""

    def __init__(self, shim: Path, prefix: Path, is_unpacked: bool = False, **variables: str) -> None:
        self.shim, self.prefix, self.is_unpacked = shim, prefix, is_unpacked
        self.variables: Variables = PLAIN | variables

    def start_time(self, *install_flags: str) -> float:
        install = [self.shim, "install", "--prefix", self.prefix, "--reset", *install_flags]
        subprocess.run(install, env=self.variables, check=True, capture_output=True)
        python = self.prefix / "bin/python"
        with self.as_deployed():
            probe = [python, "-c", "import os; print('CUDA_HOME' in os.environ)"]
            is_served = subprocess.check_output(probe, env=self.variables, text=True).strip() == "True"
            if is_served == bool(install_flags):
                raise RuntimeError(f"the hook of {self.prefix} is not as `install {' '.join(install_flags)}` asks")
            return median(milliseconds([python, "-c", "pass"], self.variables) for _ in range(STARTS_PER_ROUND))

    @contextmanager
    def as_deployed(self) -> Iterator[None]:
        """Unpacking gives every folder a new time. Only a mount keeps root from writing."""
        if not self.is_unpacked:
            yield
            return
        subprocess.run(["find", self.prefix, "-type", "d", "-exec", "touch", "{}", "+"], check=True)
        close, reopen = ["chmod", "u-w", "lib/cuda-shim"], ["chmod", "u+w", "lib/cuda-shim"]
        if os.geteuid() == 0:
            close, reopen = ["mount", "-o", "bind,ro", "lib", "lib"], ["umount", "lib"]
        subprocess.run(close, cwd=self.prefix, check=True)
        try:
            yield
        finally:
            subprocess.run(reopen, cwd=self.prefix, check=True)


class AutoCase(Case):
    """The hooked side also has cuda-shim-auto."""

    def start_time(self, *install_flags: str) -> float:
        (site,) = self.prefix.glob("lib/python3*/site-packages")
        source = HERE.parents[1] / "packaging/auto"
        shutil.copytree(source / "_cuda_shim_auto", site / "_cuda_shim_auto", dirs_exist_ok=True)
        shutil.copy(source / "cuda-shim-auto.pth", site)
        if install_flags:
            (site / "cuda-shim-auto.pth").unlink()
        return super().start_time(*install_flags)


def piece(name: str) -> Path:
    subprocess.run([HERE.parent / "lab/provision", name], check=True)
    return Path(os.environ.get("CUDA_SHIM_LAB", Path.home() / ".cache/cuda-shim-lab"), name)


def venv_with(wheels: str, python: Path, folder: Path) -> Path:
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    (site,) = folder.glob("lib/python3*/site-packages")
    for package in piece(wheels).glob("lib/python3*/site-packages/nvidia*"):
        shutil.copytree(package, site / package.name, copy_function=os.link)
    return folder


def debian_root(folder: Path) -> str:
    """The two files of Debian's toolkit that the hook looks at: its nvcc is a script, and its header is in /usr."""
    toolkit = piece("nvcc118")
    (folder / "usr/bin").mkdir(parents=True)
    (folder / "usr/bin/nvcc").write_text(f'#!/bin/sh\nexec {toolkit}/bin/nvcc "$@"\n')
    (folder / "usr/bin/nvcc").chmod(0o755)
    (folder / "usr/include").mkdir()
    shutil.copy(next(piece("wheels11").rglob("cuda.h")), folder / "usr/include")
    return str(folder)


def cases(shim: Path, prefix: Path, scratch: Path) -> dict[str, Case]:
    of_12, of_13 = (venv_with(name, prefix / "bin/python", scratch / name) for name in ("wheels12", "wheels13"))
    return {
        "the given environment": Case(shim, prefix),
        "CUDA 13 wheels": Case(shim, of_13),
        "CUDA 12 wheels": Case(shim, of_12),
        "Python writes no bytecode": Case(shim, of_13, PYTHONDONTWRITEBYTECODE="1"),
        "CUDA 12 wheels beside Debian's nvcc": Case(shim, of_12, CUDA_SHIM_SYSROOT=debian_root(scratch / "debian")),
        "unpacked and read-only": Case(shim, of_13, is_unpacked=True),
        "with cuda-shim-auto": AutoCase(shim, of_13),
    }


def print_hook_cost(shim: Path, prefix: Path) -> list[str]:
    """Returns the targets that were missed. The two sides take turns, so a change in the load reaches both."""
    missed = []
    print("| `python -c pass` | Without the hook | With it | Added | Target |")
    print("| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory(dir=piece("wheels13").parent) as scratch:
        for name, case in cases(shim, prefix, Path(scratch)).items():
            pairs = [(case.start_time("--no-python-hook"), case.start_time()) for _ in range(ROUNDS)]
            without, hooked = map(median, zip(*pairs))
            added = median(after - before for before, after in pairs)
            print(f"| {name} | {without:.2f} ms | {hooked:.2f} ms | {added:.2f} ms | {MILLISECOND_LIMIT} ms |")
            if added > MILLISECOND_LIMIT:
                missed.append(f"the Python hook adds over {MILLISECOND_LIMIT} ms: {name}")
    return missed


if __name__ == "__main__":
    sys.exit(1 if print_hook_cost(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()) else 0)
