/* Up to Python 3.8, Python.h includes crypt.h, which newer C libraries no longer have. */
#include <Python.h>

static PyObject *compiler(PyObject *module, PyObject *unused) { return PyUnicode_FromString(__VERSION__); }

static PyMethodDef methods[] = {{"compiler", compiler, METH_NOARGS, NULL}, {NULL, NULL, 0, NULL}};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "probe_plain", NULL, -1, methods};

PyMODINIT_FUNC PyInit_probe_plain(void) { return PyModule_Create(&definition); }
