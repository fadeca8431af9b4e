# PyCUDA 2026.1 | builds from source and imports
step build
pip install --verbose --no-cache-dir --target site --no-binary pycuda pycuda==2026.1
step import
PYTHONPATH=site with_driver python -c 'import pycuda.driver; print(pycuda.driver.get_version())'
