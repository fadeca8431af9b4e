# auditwheel 6.8.2 | repairs a wheel that links the driver and NVRTC, and bundles no stub
step download
pip install --quiet --target tools auditwheel==6.8.2 patchelf
repair() { PATH=$PWD/tools/bin:$PATH PYTHONPATH=tools python -m auditwheel repair --zip-compression-level 1 "$@" built/*.whl; }

step build
pip wheel --verbose --no-deps --wheel-dir built "$SOURCES/wheel"

step 'bundles a stub'
# The driver can never be bundled. Unless told to leave it out, auditwheel must refuse rather than take the stub.
repair --wheel-dir careless 2>&1 | tee refusal.log || true
grep '"libcuda.so.1" could not be located' refusal.log

step repair
repair --wheel-dir repaired --exclude libcuda.so.1
python -m zipfile --extract repaired/*.whl unpacked
step 'bundles a stub'
[[ -z $(find unpacked -name 'libcuda[.-]*') ]]
# NVRTC's stub cannot report a version. Only the bundled copy is in reach here.
LD_LIBRARY_PATH='' with_driver python -c 'import ctypes; assert ctypes.CDLL("unpacked/libsample.so").nvrtc_major() >= 12'
