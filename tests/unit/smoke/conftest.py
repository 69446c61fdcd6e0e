import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from imgbuild.cell import DEFAULT_BASE, Cell, Framework
from imgbuild.smoke import probe
from imgbuild.smoke.expect import expectations
from imgbuild.smoke.report import Check, Report


@pytest.fixture
def cell():
    torch = Framework("torch", "2.4.1")
    return Cell("cu121-torch241", "12.1", "12.1", "9.1", torch, "11", "3.12", ("8.6", "9.0"), DEFAULT_BASE)


@pytest.fixture
def make_report(cell):
    report = Report(
        cell=cell.id,
        expectations=expectations(cell),
        image_key="a" * 64,
        inputs="0123abcd",
        size_bytes=6_000_000_000,
        probe=probe.version(),
        gpu=None,
        driver=None,
        date="2026-01-02T03:04:05.000000+00:00",
        seconds=41.5,
        checks=(Check("nvcc", "passed", "nvcc 12.1.105", 0.1), Check("gpu-matmul", "skipped", "no GPU")),
    )
    return lambda **changes: replace(report, **changes)


@pytest.fixture
def run_probe(cell):
    """Runs the real probe on this machine. The result has its first line as `plan`, and `results` by name."""

    def run(*arguments, env=None, **expected):
        command = [sys.executable, probe.folder(), "--expect", json.dumps(expectations(cell) | expected)]
        variables = os.environ | {name: str(value) for name, value in (env or {}).items()}
        done = subprocess.run([*command, *arguments], env=variables, capture_output=True, text=True, timeout=60)
        done.plan, *results = [json.loads(line) for line in done.stdout.splitlines()] or [None]
        done.results = {result["name"]: result for result in results}
        return done

    return run
