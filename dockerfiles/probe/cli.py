"""Checks that CUDA extensions compile and run here.

Prints one JSON line that names the checks and the GPU, then one for each result as it ends.
Exits with 0 if no check failed, 1 if one did, and 2 on bad input.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import signal
import tempfile
from dataclasses import asdict
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from . import archs, driver, expected, plan
from .expected import Expected
from .outcome import Failed, Skipped
from .runner import Check, Result, Runner, perform


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="probe", description=__doc__)
    add = parser.add_argument
    add("--expect", metavar="JSON", help="the cell; default: the image's manifest, else the installed torch")
    add("--only", metavar="NAME", action="append", help="run this check alone; repeatable, takes globs")
    add("--stage", choices=["all", "image", "gpu"], default="all", help="the checks without a GPU, or with")
    add("--no-gpu", metavar="REASON", help="skip the GPU checks, with this reason")
    add("--device", choices=["cuda", "cpu"], default="cuda", help="cpu rehearses the GPU checks; none passes")
    add("--jobs", type=int, default=min(len(os.sched_getaffinity(0)), 8), help="checks at a time")
    add("--limit", type=float, metavar="SECONDS", help="the time limit of each check")
    add("--child", help=argparse.SUPPRESS)
    return parser


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    if options.child:
        _be_child(options)
    gpus, no_gpu = _look_for_gpus(options)
    try:
        first = gpus[0].arch if gpus else None
        data = json.loads(options.expect) if options.expect else expected.discover(first)
        cell = expected.parse(data)
        checks = _select(cell, options)
    except Failed as error:
        parser.error(str(error))
    except (ValueError, LookupError, TypeError, ImportError) as error:
        parser.error(f"cannot read what to expect: {type(error).__name__}: {error}")
    gpu = next((gpu for gpu in gpus if _serves(cell, gpu)), gpus[0] if gpus else None)
    if gpu and not _serves(cell, gpu):
        no_gpu = f"the cell serves {archs.listing(cell.archs)}, and this {gpu.name} is {gpu.arch}"
    _prepare_environment(cell, gpu)
    _emit({"checks": [c.name for c in checks], "gpu": gpu and gpu.name, "driver": gpu and gpu.driver})
    skipped = [check for check in checks if no_gpu and check.name.startswith("gpu-")]
    for check in skipped:
        _emit(asdict(Result(check.name, "skipped", no_gpu)))
    try:
        return _run([check for check in checks if check not in skipped], data, options)
    except KeyboardInterrupt:
        return 130


def _be_child(options: argparse.Namespace) -> None:
    cell = expected.parse(json.loads(options.expect))
    checks = plan.image_checks(cell) + plan.gpu_checks(cell, options.device)
    perform(next(check for check in checks if check.name == options.child), cell)
    os._exit(0)  # Unloading a framework takes a while, and with the stub as its driver it proves nothing.


def _look_for_gpus(options: argparse.Namespace) -> tuple[list[driver.Gpu], str]:
    """The GPUs, or the reason to skip their checks."""
    if options.no_gpu or options.stage == "image" or options.device == "cpu":
        return [], options.no_gpu or ""
    try:
        return driver.gpus(), ""
    except Skipped as reason:
        return [], str(reason)


def _serves(cell: Expected, gpu: driver.Gpu) -> bool:
    return any(archs.runs_on(arch, gpu.arch, cell) for arch in cell.archs)


def _select(cell: Expected, options: argparse.Namespace) -> list[Check]:
    checks = [] if options.stage == "gpu" else plan.image_checks(cell)
    checks += [] if options.stage == "image" else plan.gpu_checks(cell, options.device)
    for pattern in options.only or []:
        if not any(fnmatchcase(check.name, pattern) for check in checks):
            raise Failed(f"no check is called {pattern}; there are: {', '.join(c.name for c in checks)}")
    return [check for check in checks if any(fnmatchcase(check.name, p) for p in options.only or ["*"])]


def _prepare_environment(cell: Expected, gpu: driver.Gpu | None) -> None:
    if gpu and gpu.index:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        os.environ["CUDA_VISIBLE_DEVICES"] = visible.split(",")[gpu.index] if visible else str(gpu.index)
    if cell.toolkit == "host":
        # An image must set these itself.
        os.environ.setdefault("TORCH_CUDA_ARCH_LIST", ";".join(cell.archs) + "+PTX")
        os.environ.setdefault("CUDAARCHS", ";".join(cell.archs).replace(".", ""))
        os.environ.setdefault("LIBRARY_PATH", str(driver.stub().parent))


def _run(checks: list[Check], data: dict[str, Any], options: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    failed = False
    with tempfile.TemporaryDirectory(prefix="imgbuild-probe-") as scratch:
        runner = Runner(["--expect", json.dumps(data), "--device", options.device], Path(scratch), options.limit)
        with contextlib.closing(runner.run(checks, max(options.jobs, 1))) as results:
            for result in results:
                failed |= result.status == "failed"
                _emit(asdict(result))
    return int(failed)


def _emit(line: dict[str, Any]) -> None:
    print(json.dumps(line), flush=True)
