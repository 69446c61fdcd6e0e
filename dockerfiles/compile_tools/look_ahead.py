"""Compiles all the files of a setup.py side by side, before setuptools asks for them one after another.

A forked copy of the build goes through its modules, while wrapper.py writes each command down and compiles nothing.
Those commands then run in parallel, and fill the cache. The real build follows unchanged, and finds them there.
"""

from __future__ import annotations

import contextlib
import importlib
import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

_BYTES_A_JOB = 4 * 10**9  # One nvcc on torch's headers takes that much, and the kernel kills what does not fit.


class Command(NamedTuple):
    """One compile, as wrapper.py wrote it down."""

    words: list[str]
    source: str
    cwd: str
    env: dict[str, str]

    @property
    def file(self) -> str:
        return os.path.relpath(os.path.join(self.cwd, self.source))


def jobs() -> int:
    """How many compiles may run at a time: MAX_JOBS, else as many as cores and memory allow."""
    if os.environ.get("MAX_JOBS", "").isdigit():
        return max(1, int(os.environ["MAX_JOBS"]))
    limits = [1024 * int(size) for size in re.findall(r"MemAvailable: *(\d+)", Path("/proc/meminfo").read_text())]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return max(1, min(len(os.sched_getaffinity(0)), *(limit // _BYTES_A_JOB for limit in limits)))


def add_to(build_ext: Any) -> None:
    build_extensions = build_ext.build_extensions

    def build_after_looking_ahead(build: Any) -> None:
        # A build of the project's own, as with CMake, may do anything between two compiles, or forgive a failed one.
        plain = type(build).build_extension is build_ext.build_extension
        compilers = [getattr(build.compiler, name, None) or [""] for name in ("compiler_so", "compiler_cxx")]
        wrapped = all((shutil.which(words[0]) or "").startswith("/usr/local/bin/") for words in compilers)
        if plain and wrapped and not any(getattr(module, "optional", False) for module in build.extensions):
            _run(_commands(build))
        build_extensions(build)

    build_ext.build_extensions = build_after_looking_ahead


def _commands(build: Any) -> list[Command]:
    with tempfile.NamedTemporaryFile("r") as record:
        child = os.fork()
        if not child:
            try:
                _rehearse(build, record.name)
            finally:
                os._exit(0)  # Whatever stopped it will stop the real build too, which then says so.
        os.waitpid(child, 0)
        return [Command(**json.loads(line)) for line in record]


def _rehearse(build: Any, record: str) -> None:
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    os.environ["IMGBUILD_RECORD"] = record
    build.compiler.link = lambda *_, **__: None
    for module in build.extensions:
        build.build_extension(module)


def _run(commands: list[Command]) -> None:
    """Runs the commands, and stops at the first that fails."""
    files = [command.file for command in commands]
    # CUDA takes longest. A file that two modules share comes last the second time, when the cache may have it.
    order = sorted(range(len(files)), key=lambda n: (files.index(files[n]) < n, not files[n].endswith(".cu")))
    numbers, failed = itertools.count(1), threading.Event()
    compiled: list[str] = []

    def run(command: Command) -> str:
        if failed.is_set():
            return ""
        _say(f"compiling {next(numbers)} of {len(commands)}: {command.file}")
        status, output, cached = _compile(command)
        if status:
            failed.set()
            return f"{' '.join(map(shlex.quote, command.words))}\n{output}"
        compiled.extend([] if cached else [command.file])
        return ""

    with ThreadPoolExecutor(jobs()) as pool:
        try:
            errors = "".join(pool.map(run, (commands[n] for n in order)))
        except KeyboardInterrupt:
            failed.set()
            raise
    if errors:
        sys.stderr.write(errors)
        raise importlib.import_module("distutils.errors").CompileError("a file did not compile; see above")
    if commands:
        names = f" ({', '.join(compiled)})" if 0 < len(compiled) <= 3 else ""
        _say(f"compiled {len(compiled)} of {len(commands)} files{names}; the cache had {len(commands) - len(compiled)}")


def _compile(command: Command) -> tuple[int, str, bool]:
    """The exit status, the output, and whether the cache had the result."""
    with tempfile.TemporaryDirectory() as scratch:
        # Two modules may name one output for different flags.
        words = [
            os.path.join(scratch, os.path.basename(word)) if flag in ("-o", "-MF") else word
            for flag, word in zip(["", *command.words], command.words)
        ]
        log = Path(scratch, "statistics")
        env = {**command.env, "CCACHE_STATSLOG": str(log)}
        done = subprocess.run(words, cwd=command.cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return done.returncode, done.stdout.decode(errors="replace"), log.exists() and b"cache_hit" in log.read_bytes()


def _say(message: str) -> None:
    sys.stderr.write(f"imgbuild: {message}\n")
    sys.stderr.flush()
