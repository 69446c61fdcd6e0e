"""Starts the probe as `python path/to/probe`."""

import importlib
import importlib.util
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def main() -> int:
    # Loaded as a package, with its folder off the path, the probe can hide no module that it tests.
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location("imgbuild_probe", os.path.join(HERE, "__init__.py"))
    if spec is None:
        raise ImportError(f"no probe in {HERE}")
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    return int(importlib.import_module("imgbuild_probe.cli").main())


if __name__ == "__main__":
    sys.exit(main())
