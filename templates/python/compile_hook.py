"""compile_hook.py MODULE...: writes bytecode for the Python hook, which an image or another user may never get to do.

The bytecode is checked by hash (PEP 552), so it stays valid when the prefix is packed. `py_compile` does the same, and
importing it takes longer than all of this.
"""

import _imp
import marshal
import os
import sys
from _frozen_importlib_external import MAGIC_NUMBER, cache_from_source

CHECKED_BY_HASH = (3).to_bytes(4, "little")

for path in sys.argv[1:]:
    with open(path, "rb") as file:
        source = file.read()
    digest = _imp.source_hash(int.from_bytes(MAGIC_NUMBER, "little"), source)
    code = marshal.dumps(compile(source, path, "exec"))
    # Bytecode that is cut short stops the import, so it gets its name only when it is whole.
    cache = cache_from_source(path)
    with open(f"{cache}.draft", "wb") as draft:
        draft.write(MAGIC_NUMBER + CHECKED_BY_HASH + digest + code)
    os.replace(f"{cache}.draft", cache)
