import importlib.util
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from imgbuild import files

SCRIPT = files.shipped() / "dockerfiles/scripts/fix_flags.py"
spec = importlib.util.spec_from_file_location("fix_flags", SCRIPT)
fix_flags = importlib.util.module_from_spec(spec)
spec.loader.exec_module(fix_flags)

SM86 = "-gencode=arch=compute_86,code=sm_86"


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(fix_flags.tempfile, "tempdir", str(tmp_path))


@pytest.mark.parametrize(
    "template",
    [
        "-std=c++{}",
        "--std=gnu++{}",
        "-std c++{}",
        "--std c++{}",
        "'-std c++{}'",
        "-Xcompiler -std=c++{}",
        "-Xcompiler=-std=c++{},-fPIC",
        "-Xcompiler -fPIC,-std=c++{}",
        "--compiler-options \"'-O2 -std=c++{}'\"",
        "'--compiler-options=\"-std=c++{}\"'",
        "'-Xcompiler -std=c++{}'",
    ],
)
@pytest.mark.parametrize("archs", [None, "8.6"])
def test_raises_only_a_lower_standard(template, archs):
    levels = dict.fromkeys(["98", "03", "0x", "11", "1y", "14"], "17") | {k: k for k in ("1z", "17", "2a", "20")}
    for old, new in levels.items():
        assert fix_flags.rewrite(shlex.split(template.format(old)), 17, archs) == shlex.split(template.format(new))


@pytest.mark.parametrize(
    "command",
    [
        "--version",
        "--list-gpu-arch",
        "-std=c11 -std=gnu99 -c a.c",
        "'-DFLAGS=-O2 -std=c++11' '' -I 'a b' -o -std=c++11",
        "-Xptxas -arch=sm_70 -Xlinker -code a.o -o a.cu",
        "--options-file missing.rsp @missing.rsp",
    ],
)
def test_leaves_the_rest_alone(command):
    assert fix_flags.rewrite(shlex.split(command), 17, "8.6") == shlex.split(command)


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-gencode arch=compute_61,code=sm_61 -gencode=arch=compute_70,code=sm_70",
        "'-gencode arch=compute_61,code=sm_61'",
        "--generate-code=arch=compute_52,code=[compute_52,sm_52] --generate-code arch=compute_70,code=sm_70",
        "-arch sm_35 -code sm_35",
        "-arch=native",
        "--gpu-architecture=compute_50 --gpu-code=sm_50,sm_52",
    ],
)
def test_replaces_every_architecture(flags):
    assert fix_flags.rewrite(shlex.split(f"-c {flags} a.cu"), 17, "8.6;9.0a 12.0+PTX") == [
        SM86,
        "-gencode=arch=compute_90a,code=sm_90a",
        "-gencode=arch=compute_120,code=sm_120",
        "-gencode=arch=compute_120,code=compute_120",
        "-c",
        "a.cu",
    ]


@pytest.mark.parametrize(
    ("command", "first"),
    [
        ("-x cu a.cc", SM86),
        ("-dlink a.o", SM86),
        ("-ptx a.cu", "-arch=compute_86"),
        ("-E a.cu", "-arch=sm_86"),
    ],
)
def test_other_phases(command, first):
    assert fix_flags.rewrite(command.split(), 17, "8.6") == [first, *command.split()]


@pytest.mark.parametrize("spelling", ["--options-file {}", "-optf={}", "@{}"])
def test_an_options_file_is_corrected_in_a_copy(tmp_path, spelling):
    path = tmp_path / "flags.rsp"
    text = '-I"a b" -DX=\\"y\\"\n"--generate-code=arch=compute_52,code=[sm_52]" -arch\nsm_52 "-std=c++11"'
    path.write_text(text)
    first, *_, copy = fix_flags.rewrite(spelling.format(path).split(), 17, "8.6")
    assert first == SM86
    assert Path(copy.lstrip("@")).read_text() == '-I"a b" -DX=\\"y\\" "-std=c++17"\n'
    assert path.read_text() == text


def install(folder, archs):
    places = ["--nvcc", folder / "nvcc", "--compilers", folder]
    command = [sys.executable, SCRIPT, "install", "--std", "17", *places]
    return subprocess.run(command, env=os.environ | {"TORCH_CUDA_ARCH_LIST": archs}, capture_output=True, text=True)


@pytest.fixture
def tools(write):
    """A folder with a link to the real g++, and an nvcc that prints where it is and what it was given."""
    script = "import json, sys; print(json.dumps(sys.argv[1:])); sys.exit(7)"
    folder = write({"nvcc": f'#!/bin/sh\nexec {shlex.join([sys.executable, "-c", script])} "$0" "$@"'}, "b in")
    (folder / "nvcc").chmod(0o755)
    (folder / "g++").symlink_to(shutil.which("g++"))
    (folder / "c++").symlink_to("g++")
    return folder


def test_installed_wrappers_run_the_real_tools(tools):
    assert [install(tools, archs).returncode for archs in ("7.5", "8.6")] == [0, 0]
    changed = os.environ | {"TORCH_CUDA_ARCH_LIST": "3.5"}
    nvcc = subprocess.run([tools / "nvcc", "-arch=sm_35", "a b.cu"], env=changed, capture_output=True)
    real, *arguments = json.loads(nvcc.stdout)
    assert (Path(real).parent, arguments, nvcc.returncode) == (tools, [SM86, "a b.cu"], 7)
    for name in ("gcc", "g++", "cc", "c++"):
        command = [tools / name, "-std=c++11", "-x", "c++", "-E", "-P", "-"]
        assert subprocess.check_output(command, input=b"__cplusplus").strip() == b"201703L"


@pytest.mark.parametrize("archs", ["", "Ampere"])
def test_a_bad_list_installs_nothing(tools, archs):
    result = install(tools, archs)
    assert result.returncode == 1
    assert result.stderr.startswith("fix_flags: TORCH_CUDA_ARCH_LIST must be like")
    assert sorted(os.listdir(tools)) == ["c++", "g++", "nvcc"]
