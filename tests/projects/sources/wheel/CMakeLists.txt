cmake_minimum_required(VERSION 3.22)
project(sample C)
find_package(CUDAToolkit REQUIRED)
add_library(sample MODULE sample.c)
target_link_libraries(sample PRIVATE CUDA::cuda_driver CUDA::nvrtc)
# auditwheel looks where the loader would, and the link path is where a stub could come from.
set_target_properties(sample PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS sample DESTINATION .)
