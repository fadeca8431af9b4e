#include <Python.h>
#include <cuda_runtime.h>
#include <nvrtc.h>

__global__ void fill(float *values) { values[threadIdx.x] = 1; }

static PyObject *versions(PyObject *, PyObject *) {
  int major = 0, minor = 0;
  nvrtcVersion(&major, &minor);
  return PyUnicode_FromFormat("compiled with %d.%d, loaded %d.%d", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10,
                              major, minor);
}

static PyMethodDef methods[] = {{"versions", versions, METH_NOARGS, nullptr}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_small", nullptr, -1, methods};

PyMODINIT_FUNC PyInit__small() { return PyModule_Create(&definition); }
