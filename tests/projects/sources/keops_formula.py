"""Takes a KeOps formula as far as it goes without a GPU: to machine code from NVRTC."""

from pathlib import Path

import pykeops
from keopscore.get_keops_dll import get_keops_dll

assert Path(pykeops.config.pykeops_nvrtc_name(type="target")).exists(), "the engine did not build"

formula = "Sum_Reduction(Exp(Minus(Sum(Square(Var(0,3,0)-Var(1,3,1))))),0)"
# After the types: data on the host, reduced on the GPU, 1D scheme, no half precision, no fast math, device 0.
_, _, cubin, *_ = get_keops_dll("GpuReduc1D", formula, 0, 0, 0, [], 2, "float", "float", "block_sum", 0, 1, 0, 0, 0, 0)
assert b"\x7fELF" in Path(cubin.decode()).read_bytes()
