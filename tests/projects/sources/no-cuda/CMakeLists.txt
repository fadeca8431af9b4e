cmake_minimum_required(VERSION 3.22)
project(sample C CXX)

# Both the system and a conda environment have these, so a widened search would change an answer.
find_package(OpenSSL REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CRYPTO REQUIRED libcrypto)
find_library(CXX_RUNTIME stdc++)
find_library(GCC_RUNTIME gcc_s)

file(WRITE ${CMAKE_BINARY_DIR}/main.cpp "int main() {}\n")
add_executable(program ${CMAKE_BINARY_DIR}/main.cpp)
target_link_libraries(program PRIVATE OpenSSL::SSL Threads::Threads)
