cmake_minimum_required(VERSION 3.22)
project(bench CXX)
find_package(CUDAToolkit REQUIRED ${MODE})
