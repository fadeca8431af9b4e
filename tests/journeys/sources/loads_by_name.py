"""loads_by_name.py PACKAGE LIBRARY...: imports the package, then loads each library as the package would.

A library is a SONAME, or a path from the package's folder. Each must come from this environment.
"""

import ctypes
import importlib
import os
import sys
from pathlib import Path

package = importlib.import_module(sys.argv[1])
for library in sys.argv[2:]:
    path = str(Path(package.__path__[0], library)) if "/" in library else library
    # A plug-in may take symbols from the one before it.
    ctypes.CDLL(path, mode=os.RTLD_GLOBAL)
    mapped = {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    files = [file for file in mapped if Path(file).name == Path(library).name]
    assert len(files) == 1 and files[0].startswith(os.path.realpath(sys.prefix)), files
    print(files[0])
