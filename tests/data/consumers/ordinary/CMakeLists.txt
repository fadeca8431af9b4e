# An ordinary CUDA project. It knows nothing of cuda-shim.
cmake_minimum_required(VERSION 3.18)
project(saxpy LANGUAGES CXX CUDA)

find_package(CUDAToolkit REQUIRED)

add_executable(saxpy saxpy.cu)
set_target_properties(saxpy PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
target_link_libraries(saxpy PRIVATE CUDA::cudart)
