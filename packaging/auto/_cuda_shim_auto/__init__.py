"""Waits for the first import of an installed package. All else is in `set_up`, since this runs at every start."""

import os
import sys

# PyTorch imports setuptools itself, so only its backend counts.
SETUPTOOLS_BACKEND = "setuptools.build_meta"


class Finder:
    """An import finder that finds nothing."""

    # The modules whose import still matters. Until the first installed package is imported, any may.
    awaited: "list[str] | None" = None

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if Finder.awaited is not None and name not in Finder.awaited:
            return
        # Other .pth files import modules whose names start with an underscore.
        is_passed_over = name.startswith("_") or name in ("pip", "setuptools") or "pip" in sys.modules
        if is_passed_over or (path is not None and name != SETUPTOOLS_BACKEND):
            return
        try:
            # In pip's builds the outer environment may have imported this module, and is then off the path.
            site = next(folder for folder in sys.path if os.path.isdir(f"{folder}/{__name__}"))
            is_installed = path or os.path.exists(f"{site}/{name}") or os.path.exists(f"{site}/{name}.py")
            # `importlib.util.find_spec` only asks whether a package is installed.
            if is_installed and sys._getframe(2).f_globals.get("__name__") != "importlib.util":
                Finder.awaited = []
                from .set_up import on_import

                Finder.awaited = on_import(name, site)
        except Exception:
            pass


def start() -> None:
    if sys.platform == "linux" and os.environ.get("CUDA_SHIM_DISABLE") != "1" and Finder not in sys.meta_path:
        sys.meta_path.insert(0, Finder)
