"""Has the cuda-shim binary set the environment up, once for each set of packages."""

import os
import sys
import time

from . import SETUPTOOLS_BACKEND

# The modules that a build starts with.
BACKENDS = (SETUPTOOLS_BACKEND, "scikit_build_core", "mesonpy", "maturin", "hatchling", "py_build_cmake")
# Parts of the paths of the temporary environments that `build` and uv make. pip's are not the running one.
TEMPORARY = ("/build-env-", "/builds-v")
RETRY_AFTER = 3600


class Environment:
    def __init__(self, site: str) -> None:
        self.site = os.path.realpath(site)
        self.prefix = os.path.dirname(os.path.dirname(os.path.dirname(self.site)))
        self.state = f"{self.prefix}/lib/cuda-shim/auto.txt"
        # A set-up writes into this folder, so its time would not do.
        self.packages = " ".join(sorted(name for name in os.listdir(site) if name.endswith(".dist-info")))

    def is_temporary(self) -> bool:
        is_running = any(self.site.startswith(os.path.realpath(top) + "/") for top in (sys.prefix, user_base()))
        return not is_running or any(part in self.prefix for part in TEMPORARY)

    def is_ours_to_change(self) -> bool:
        return os.stat(self.site).st_uid == os.geteuid() and os.access(self.site, os.W_OK)

    def stamp(self, answer: "dict[str, list[str]]") -> str:
        """What a remembered answer depends on."""
        configs = [*answer.get("config", []), f"{os.path.dirname(self.prefix)}/cuda-shim.toml"]
        times = [str(os.stat(path).st_mtime_ns) for path in configs if os.path.exists(path)]
        return " ".join([self.prefix, *times, self.packages])

    def remembered(self) -> "dict[str, list[str]] | None":
        try:
            with open(self.state, "rb") as file:
                answer = parse(file.read())
            is_due = "failed" in answer and time.time() - os.stat(self.state).st_mtime > RETRY_AFTER
        except OSError:
            return None
        return answer if answer.get("stamp") == [self.stamp(answer)] and not is_due else None

    def ask(self, name: str) -> "dict[str, list[str]]":
        """Runs the binary, which says on stderr what it downloads or why it fails."""
        import subprocess

        is_build = name in BACKENDS and self.is_temporary()
        command = [f"{self.prefix}/bin/cuda-shim", "auto", self.prefix]
        command += ["--temporary"] if is_build else [] if name in BACKENDS else [f"--import={name}"]
        # pip hides itself from a build through these, and the binary may need it.
        variables = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "PYTHONNOUSERSITE")}
        variables["PATH"] = os.environ.get("PATH", os.defpath) + os.pathsep + os.path.dirname(sys.executable)
        variables["CUDA_SHIM_DISABLE"] = "1"
        # The binary takes the config file from its working folder up.
        folder = None if is_build else os.path.dirname(self.prefix)
        try:
            done = subprocess.run(command, env=variables, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
            output = done.stdout + (b"failed\n" if done.returncode else b"")
        except OSError as error:
            print(f"cuda-shim: CUDA is not set up in {self.prefix}: {error}", file=sys.stderr)
            output = b"failed\n"
        answer = parse(output)
        self.remember(output + os.fsencode(f"stamp {self.stamp(answer)}\n"))
        return answer

    def remember(self, text: bytes) -> None:
        draft = f"{self.state}.{os.getpid()}"
        try:
            os.makedirs(os.path.dirname(self.state), exist_ok=True)
            with open(draft, "wb") as file:
                file.write(text)
            os.replace(draft, self.state)
        except OSError:
            pass


def user_base() -> str:
    return getattr(sys.modules.get("site"), "USER_BASE", None) or sys.prefix


def parse(text: bytes) -> "dict[str, list[str]]":
    answer: "dict[str, list[str]]" = {}
    for line in os.fsdecode(text).splitlines():
        keyword, _, value = line.partition(" ")
        answer.setdefault(keyword, []).append(value)
    return answer


def on_import(name: str, site: str) -> "list[str]":
    """Sets the environment up if this import needs that, and returns the modules whose import still matters."""
    environment = Environment(site)
    answer = environment.remembered()
    is_needed = answer is None or name in answer.get("await", []) or (name in BACKENDS and "run-path" not in answer)
    is_asked = is_needed and "failed" not in (answer or {}) and environment.is_ours_to_change()
    answer = environment.ask(name) if is_asked else answer or {}
    for run_path in answer.get("run-path", []):
        os.environ["_CUDA_SHIM_RUN_PATH"] = run_path
    # In a build, the outer environment's hook may have come first.
    if "run-path" in answer or (is_asked and "await" not in answer):
        apply_hook(name, site)
    return [] if name in BACKENDS else [*answer.get("await", []), *BACKENDS]


def apply_hook(name: str, site: str) -> None:
    """Python has read its .pth files already, and is past the finder that the hook adds."""
    if os.path.isdir(f"{site}/_cuda_shim_hook"):
        import importlib

        importlib.invalidate_caches()
        hook = importlib.import_module("_cuda_shim_hook")
        hook.apply(site)
        if hook.Finder in sys.meta_path:
            hook.Finder.find_spec(name)
