"""Times `imgbuild diagnose` on large logs of four shapes: python tests/measure_diagnose.py [MEGABYTES]."""

import itertools
import json
import random
import subprocess
import sys
import tempfile

from logs import CASES, findings

FAULT = "\n/usr/bin/ld: cannot find -lcudart: No such file or directory\n"
# The child reads its own peak, since the kernel's figure for a child includes its parent's at the fork.
CHILD = """
import atexit, re, sys, time
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1000
atexit.register(lambda: print(f"{time.process_time():.1f} s of CPU, {peak():.0f} MB", file=sys.stderr))
from imgbuild.cli.main import main
main()
"""
choose = random.Random(0)


def build_output():
    for n in itertools.count():
        yield (
            f"#12 41.76 [{n}/940] /usr/local/cuda-12.1/bin/nvcc"
            " -I/opt/env/lib/python3.10/site-packages/torch/include"
            f" -c src/k{n}.cu -o build/k{n}.o -gencode=arch=compute_86,code=sm_86 -std=c++17\n"
            f"#12 41.77 \x1b[01msrc/k{n}.cu({n % 700})\x1b[0m: warning #177-D:"
            f' variable "v{n}" was never referenced\n'
            f"#12 41.78 copying pkg/m{n}.py -> build/lib.linux-x86_64-cpython-310/pkg\n"
            f"#12 41.79    {n % 99} |   T * data() const {{\n"
        )


def near_matches():
    lines = [line for _, log in CASES.values() for line in log.splitlines() if len(line) > 30]
    damaged = []
    while len(damaged) < 3000:
        line = choose.choice(lines)
        place = choose.randrange(len(line))
        line = line[:place] + "~" + line[place + 1 : choose.randrange(place, len(line) + 1)]
        if not findings(line):
            damaged.append(line)
    harmless = [line for kind, log in CASES.values() if kind is None for line in log.splitlines()]
    while True:
        yield f"{choose.choice(damaged)}\n{choose.choice(harmless)}\n"


def measure(name, pieces, size):
    with tempfile.NamedTemporaryFile() as log:
        while log.tell() < size:
            log.write("".join(itertools.islice(pieces, 1000)).encode())
        log.write(FAULT.encode())
        log.flush()
        command = [sys.executable, "-c", CHILD, "diagnose", "--json", log.name]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "ld-cannot-find-cudart" in [finding["kind"] for finding in json.loads(done.stdout)["findings"]]
    print(f"{name}: {done.stderr.strip()}", flush=True)


if __name__ == "__main__":
    size = int(sys.argv[1] if sys.argv[1:] else 200) * 10**6
    warning = "UserWarning: {} libcudart.so.11.0: cannot open shared object file\n"
    measure("build output", build_output(), size)
    measure("the same in one line", (text.replace("\n", " ") for text in build_output()), size)
    measure("near-matches", near_matches(), size)
    measure("a harmless match in every line", map(warning.format, itertools.count()), size)
