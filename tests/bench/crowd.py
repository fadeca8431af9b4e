"""Copies a conda environment, and fills the copy with made-up packages that have nothing to do with CUDA."""

import json
import subprocess
from pathlib import Path


def package_count(prefix: Path) -> int:
    return len([*prefix.glob("conda-meta/*.json"), *site_packages(prefix).glob("*.dist-info")])


def site_packages(prefix: Path) -> Path:
    return next(prefix.glob("lib/python3.*/site-packages"))


def crowded_copy(original: Path, copy: Path, factor: int) -> None:
    """Leaves `factor` times as many conda packages and Python distributions in `copy`."""
    subprocess.run(["cp", "-al", original, copy], check=True)
    records = sorted(original.glob("conda-meta/*.json"))
    for index, model in enumerate(records * (factor - 1)):
        # The record is as long as a real one, since reading records is the cost to watch.
        add_conda_package(copy, f"other{index}", model.stat().st_size)
    for index in range(len(list(site_packages(original).glob("*.dist-info"))) * (factor - 1)):
        add_distribution(site_packages(copy), f"other{index}")


def huge_copy(original: Path, copy: Path) -> None:
    """Adds 5,000 conda packages, 3,000 wheels, and 60,000 files to `bin`, `include`, `lib` and `lib/pkgconfig`."""
    subprocess.run(["cp", "-al", original, copy], check=True)
    for index in range(5000):
        add_conda_package(copy, f"other{index}", record_bytes=4096)
        # With the package's own six, that makes twelve files.
        for folder, ending in [("bin", ""), ("include", ".h"), ("lib", ".a")]:
            for half in "ab":
                (copy / folder / f"loose{index}{half}{ending}").touch()
    for index in range(3000):
        add_distribution(site_packages(copy), f"other{index}")


def add_conda_package(prefix: Path, name: str, record_bytes: int) -> None:
    files = [f"bin/{name}", f"include/{name}.h", f"lib/lib{name}.so.1.0", f"lib/pkgconfig/{name}.pc"]
    for file in files:
        (prefix / file).touch()
    for link in (f"lib/lib{name}.so", f"lib/lib{name}.so.1"):
        (prefix / link).symlink_to(f"lib{name}.so.1.0")
        files.append(link)
    files += (f"share/{name}/{number:040}" for number in range(record_bytes // 64))
    record = {"name": name, "version": "1.0", "build": "0", "build_number": 0, "depends": [], "files": files}
    (prefix / f"conda-meta/{name}-1.0-0.json").write_text(json.dumps(record, indent=2))


def add_distribution(folder: Path, name: str) -> None:
    (folder / name).mkdir()
    (folder / f"{name}-1.0.dist-info").mkdir()
    (folder / f"{name}-1.0.dist-info/METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (folder / f"{name}-1.0.dist-info/RECORD").write_text(f"{name}/__init__.py,,\n")
