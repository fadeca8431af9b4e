"""Prints the nvcc flags that PyTorch makes of TORCH_CUDA_ARCH_LIST. Its argument is PyTorch's cpp_extension.py."""

import ast
import collections
import os
import sys
from pathlib import Path
from typing import Any

NAME = "_get_cuda_arch_flags"

# Importing the file would need the whole of PyTorch. The one function needs only these two modules.
tree = ast.parse(Path(sys.argv[1]).read_text(encoding="utf-8"))
tree.body = [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == NAME]
scope: dict[str, Any] = {"collections": collections, "os": os}
exec(compile(tree, sys.argv[1], "exec"), scope)
print(*scope[NAME]())
