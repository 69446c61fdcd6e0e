"""Times the way from `imgbuild add tqdm` to a running command, against a full smoke test of the same image.

It needs a built and tested cu121-torch241. The engine caches layers, so each run should take a version of tqdm that
it has not installed yet: `python benchmarks/add.py tqdm==4.66.5`.
"""

import os
import sys
import tempfile
import uuid
from pathlib import Path

from measure import imgbuild

from imgbuild.engine import images
from imgbuild.engine.connect import connect


def add_against_full_test(package: str = "tqdm") -> tuple[float, float]:
    """The seconds of `add` and `run -- true` together, and those of `test`."""
    repository, start = f"imgbuild-benchmark-{uuid.uuid4().hex[:8]}", Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("matrix.yaml").write_text(f"repository: {repository}\ncells:\n  - {{cuda: 12.1, torch: 2.4.1}}\n")
        try:
            return imgbuild("add", package).seconds + imgbuild("run", "--", "true").seconds, imgbuild("test").seconds
        finally:
            os.chdir(start)
            images.remove(connect(), f"{repository}:cu121-torch241")


if __name__ == "__main__":
    added, full = add_against_full_test(*sys.argv[1:])
    print(f"add and run: {added:.1f} s; full smoke test: {full:.1f} s; ratio {added / full:.2f}, target 0.33")
