# KeOps 2.3 | stays on the GPU, builds its engine, and compiles a formula with NVRTC; also after `import torch`
step download
pip install --quiet --target site --no-deps pykeops==2.3 keopscore==2.3 pybind11==3.0.1
export PYTHONPATH=$PWD/site

step 'falls back to the CPU'
KEOPS_CACHE_FOLDER=$PWD/alone with_driver python -c 'import pykeops; assert pykeops.config.gpu_available'
step 'engine or formula'
KEOPS_CACHE_FOLDER=$PWD/alone with_driver python "$SOURCES/keops_formula.py"
step 'after PyTorch'
KEOPS_CACHE_FOLDER=$PWD/after-torch with_driver python -c "import runpy, torch; runpy.run_path('$SOURCES/keops_formula.py')"
