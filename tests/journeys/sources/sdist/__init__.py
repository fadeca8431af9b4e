"""A package whose library needs libcudart and has no run path."""

import ctypes
from pathlib import Path

library = ctypes.CDLL(str(Path(__file__).with_name("libsmall.so")))
