"""loaded_files.py CODE: runs the code, then prints each shared library that the process has mapped."""

import sys
from pathlib import Path

exec(sys.argv[1])
mappings = [line.split(maxsplit=5) for line in Path("/proc/self/maps").read_text().splitlines()]
print("\n".join(sorted({fields[5] for fields in mappings if len(fields) == 6 and ".so" in fields[5]})))
