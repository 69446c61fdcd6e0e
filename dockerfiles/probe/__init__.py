"""imgbuild's smoke test. It needs only Python 3.7, the standard library and the framework under test."""
