# A project without CUDA | CMake's cache and build commands are the same as without cuda-shim
cp -r "$SOURCES/no-cuda" project

step configure
cmake -S project -B build -G Ninja
step differs
{ grep '^[A-Za-z_].*=' build/CMakeCache.txt; ninja -C build -t commands; } | sed "s|$PWD|.|g" >configuration
same_as_without configuration
