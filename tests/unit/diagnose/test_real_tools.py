"""Faults made with this machine's own compilers, linkers and loader."""

import shutil
import subprocess

import pytest
from logs import first_kind

MAIN = "int main() { return 0; }"
FAULTS = [
    ("cuda-header-missing", "#include <cusparse.h>", "gcc -nostdinc -I. -fdiagnostics-color=always -c a.c"),
    ("crypt-h-missing", "#include <crypt.h>", "gcc -nostdinc -I. -fmessage-length=30 -c a.c"),
    (
        "gcc13-missing-cstdint",
        "uint32_t x;",
        "g++ -fdiagnostics-color=always -fdiagnostics-urls=always -c a.c",
    ),
    ("egl-headers-missing", MAIN, "gcc -c a.c; ld -nostdlib a.o -lEGL"),
    ("ld-cannot-find-libcuda", MAIN, "gcc -c a.c; ld -nostdlib a.o -lcuda"),
    ("ld-cannot-find-cudart", MAIN, "gcc -c a.c; ld.gold -nostdlib a.o -lcudart"),
    ("libdl-not-linked", "void dlopen(); void _start() { dlopen(); }", "gcc -nostdlib a.c"),
    ("libdl-not-linked", "void dlsym(); void _start() { dlsym(); }", "gcc -c a.c; ld.gold a.o"),
    (
        "cuda-lib-version-missing",
        MAIN,
        "gcc -shared -Wl,-soname,libcudart.so.7.5 a.c -o x.so; gcc a.c -Wl,--no-as-needed x.so; ./a.out",
    ),
    ("compiler-out-of-memory", MAIN, "gcc -wrapper sh,-c,'kill -9 $$' -c a.c"),
    ("disk-full", MAIN, "cp a.c /dev/full"),
    ("arch-dropped-by-nvcc", MAIN, "nvcc -x cu -gencode=arch=compute_20,code=sm_20 -c a.c"),
    ("nvcc-too-old-for-arch", MAIN, "nvcc -x cu -arch=sm_199 -c a.c"),
    ("nvcc-stray-argument", MAIN, "nvcc -x cu -I/big disk/include -c a.c -o a.o"),
    ("cmake-nvcc-not-found", MAIN, "echo 'project(a CUDA)' >CMakeLists.txt; CUDACXX=/no/nvcc cmake ."),
    (None, "int main() { int unused; return typo; }", "gcc -Wall -c a.c"),
]


@pytest.mark.parametrize(("kind", "source", "command"), FAULTS, ids=[f"{row[0]}" for row in FAULTS])
def test_fault(kind, source, command, tmp_path):
    for tool in {"gcc", "g++", "ld.gold", "nvcc", "cmake"}.intersection(command.split()):
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
    (tmp_path / "a.c").write_text(source + "\n")
    log = subprocess.run(command, shell=True, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
    assert log
    assert first_kind(log) == kind, log.decode()
