from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    packages=[],
    ext_modules=[CUDAExtension("small._small", ["small.cu"], libraries=["nvrtc"])],
    cmdclass={"build_ext": BuildExtension},
)
