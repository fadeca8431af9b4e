"""A build backend that needs CUDA, and records the release that it found."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    assert shutil.which("nvcc") == os.path.join(os.environ["CUDA_HOME"], "bin", "nvcc")
    Path("found.txt").write_bytes(subprocess.check_output(["pkgconf", "--modversion", "cudart"]))
    name = "app-1-py3-none-any.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        wheel.writestr("app-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: app\nVersion: 1\n")
        wheel.writestr("app-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("app-1.dist-info/RECORD", "")
    return name
