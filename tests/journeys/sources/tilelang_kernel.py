"""Compiles one kernel with tilelang, for a GPU that need not be there."""

import tilelang
import tilelang.language as language


@language.prim_func
def double(values: language.Tensor((32,), "float32")):  # noqa: ANN201
    with language.Kernel(1, threads=32):
        for index in language.Parallel(32):
            values[index] *= 2


kernel = tilelang.compile(double, target={"kind": "cuda", "arch": "sm_80"})
assert "__global__" in kernel.get_kernel_source()
