# dlib 20.0.1 | enables CUDA and cuDNN, and compiles its sources for both
step download
pip download --quiet --no-deps --no-binary dlib dlib==20.0.1
tar -xf dlib-20.0.1.tar.gz

step configure
cmake -S dlib-20.0.1/dlib -B build -G Ninja -DDLIB_USE_CUDA=ON | tee configure.log
step 'disables CUDA'
grep 'DLIB WILL USE CUDA' configure.log
step compile
ninja -C build CMakeFiles/dlib.dir/cuda/{cuda_dlib.cu,cusolver_dlibapi.cu,cudnn_dlibapi.cpp}.o
