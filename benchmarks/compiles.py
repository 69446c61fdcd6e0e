"""Compiles an extension with imgbuild and with plain `pip wheel`, in cu121-torch241 for 8.6, and prints a table.

It uses the engine that imgbuild finds, with a compiler cache key of its own, so that the first compile is cold.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from imgbuild.engine import images
from imgbuild.engine.connect import connect
from imgbuild.engine.containers import run_job
from imgbuild.extensions.fetch import fetch
from imgbuild.files import shipped
from imgbuild.lock.mirrors import with_mirrors
from imgbuild.matrix.extensions import parse_source
from imgbuild.settings import load_settings

PLAIN = "TIMEFORMAT='%R s, processor %U + %S s'; time pip wheel -q --no-build-isolation --no-deps -w /tmp /source"
JIT = "from torch.utils.cpp_extension import load; load('jit', ['binding.cpp', 'blend.cu'])"


class Times(NamedTuple):
    wall: float
    processor: float


def times(output: str) -> Times:
    wall, user, system = map(float, re.findall(r"([\d.]+) s, processor ([\d.]+) \+ ([\d.]+) s", output)[-1])
    return Times(wall, user + system)


def plain(image: str, source: Path) -> Times:
    env = {"TORCH_CUDA_ARCH_LIST": "8.6+PTX", "IMGBUILD_LIGHT_HEADERS": "0"}
    done = run_job(connect(), image, ["bash", "-c", PLAIN], files={"/source": source}, env=env)
    if done.exit_code:
        raise SystemExit(done.stderr)
    return times(done.stderr)


def imgbuild(folder: Path, *words: str) -> tuple[float, str]:
    start = time.monotonic()
    output = subprocess.check_output([sys.executable, "-m", "imgbuild", *words], cwd=folder, text=True)
    return time.monotonic() - start, output


def build(folder: Path, namespace: str, packages: list[str]) -> tuple[Times, str]:
    """The wall time of the whole `imgbuild build`, the processor time of its `pip wheel`, and what was compiled."""
    extension = {"path": "source", "env": {"CCACHE_NAMESPACE": namespace}}
    cell = {"cuda": "12.1", "torch": "2.4.1", "archs": ["8.6"], "packages": packages, "extensions": [extension]}
    (folder / "matrix.yaml").write_text(json.dumps({"repository": "imgbuild-benchmark", "cells": [cell]}))
    seconds, output = imgbuild(folder, "build", "--no-test", "--json")
    (outcome,) = json.loads(output)
    images.remove(connect(), outcome["image"])
    log = Path(outcome["log"]).read_text()
    return Times(seconds, times(log).processor), re.findall(r"imgbuild: (compiled .*)", log)[-1]


def rows(folder: Path, against: Times) -> Iterator[tuple[str, ...]]:
    def row(what: str, own: float, other: float, note: str = "") -> tuple[str, ...]:
        return what, f"{own:.0f} s", f"{other:.0f} s", f"{own / other:.3f}", note

    namespace = uuid.uuid4().hex
    first, note = build(folder, namespace, [])
    yield row("first compile, processor time", first.processor, against.processor, note)
    yield row("first compile, wall time", first.wall, against.wall)
    other = Path(shutil.copytree(folder, folder.with_name("another-project")))
    again, note = build(other, namespace, ["tqdm"])
    yield row("another project, with an added package", again.processor, against.processor, note)
    with min((folder / "source").rglob("*.cu")).open("a") as file:
        file.write("\n__global__ void edited() {}\n")
    edited, note = build(folder, namespace, [])
    yield row("after an edit to one .cu file", edited.processor, against.processor, note)
    cold, warm = jit_imports(folder.with_name("jit"))
    yield row("a JIT operator's second import, to its first (wall time)", warm, cold)


def jit_imports(folder: Path) -> tuple[float, float]:
    """The seconds of a small operator's first import, and of its second in a new container."""
    shutil.copytree(shipped() / "tests/images/fixtures/heavy-headers", folder)
    variables = (f"--env=CCACHE_NAMESPACE={uuid.uuid4().hex}", "--env=TORCH_CUDA_ARCH_LIST=8.6")
    run = ("run", "--cell", "cu121-torch241", *variables, "--", "python", "-c", JIT)
    return imgbuild(folder, *run)[0], imgbuild(folder, *run)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", default="torch-cluster==1.6.3", help="a requirement or a folder")
    parser.add_argument("--plain", nargs=2, type=float, metavar=("WALL", "PROCESSOR"), help="measured earlier")
    options = parser.parse_args()
    fetched = fetch(parse_source(options.source, Path.cwd()), with_mirrors(load_settings()))
    with tempfile.TemporaryDirectory(prefix="imgbuild-benchmark-") as scratch:
        folder = Path(scratch, "project")
        shutil.copytree(fetched.root, folder / "source")
        (cell,) = json.loads(imgbuild(folder, "build", "--cell", "cu121-torch241", "--json")[1])
        os.sync()
        against = Times(*options.plain) if options.plain else plain(cell["image"], folder / "source")
        for line in rows(folder, against):
            print(f"| {' | '.join(line)} |", flush=True)


if __name__ == "__main__":
    main()
