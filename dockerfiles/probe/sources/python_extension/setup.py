from setuptools import Extension, setup

setup(name="probe-plain", version="1", py_modules=[], ext_modules=[Extension("probe_plain", ["plain.c"])])
