"""The choice of light headers, with this machine's g++ and a torch of a few lines."""

import os
import subprocess
import sys

import pytest

from imgbuild.files import shipped

API = "torch/csrc/api/include"
HEADERS = {
    "ATen/Parallel.h": "",
    "torch/version.h": "#define TORCH_VERSION_MAJOR 2",
    "torch/types.h": "namespace at { namespace cuda { inline int count() { return 1; } } }\n"
    "namespace torch { using namespace at; struct Tensor {}; }",
    "pybind11/pybind11.h": "struct handle;",
    "torch/extension.h": "#include <torch/types.h>\n#include <torch/version.h>\n#define ONLY_IN_ALL 1\n"
    "namespace torch { inline int save() { return 2; } }",
}


@pytest.fixture
def compile_(tmp_path):
    for name, text in HEADERS.items():
        (path := tmp_path / API / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#pragma once\n{text}\n")

    def compile_(code, header="", **env):
        (tmp_path / "own.h").write_text(f"#include <torch/extension.h>\n{header}\n")
        (tmp_path / "main.cpp").write_text(f'#include "own.h"\n{code}\n')
        words = ["g++", f"-I{tmp_path / API}", "-c", "main.cpp", "-o", "main.o", "-MD", "-MF", "main.d"]
        command = [sys.executable, "-IS", shipped() / "dockerfiles/compile_tools/wrapper.py", *words]
        done = subprocess.run(command, cwd=tmp_path, env={"PATH": os.environ["PATH"], **env}, capture_output=True)
        if done.returncode:
            return done.stderr.decode()
        assert (tmp_path / "main.o").exists() and not done.stderr
        return "light" if "imgbuild_light.h" in (tmp_path / "main.d").read_text() else "plain"

    return compile_


@pytest.mark.parametrize(
    ("code", "header", "headers"),
    [
        ("torch::Tensor t;", "", "light"),
        ("static_assert(TORCH_VERSION_MAJOR == 2);", "", "light"),
        ("int n = torch::save();", "", "plain"),
        ("#if ONLY_IN_ALL\nint n;\n#endif", "", "plain"),
        ("", "#ifdef ONLY_IN_ALL\nint n;\n#endif", "plain"),
        ("", "#include <pybind11/pybind11.h>", "plain"),
        ("", "inline int n() { return torch::cuda::count(); }", "plain"),
    ],
)
def test_light_headers_serve_only_where_the_file_means_the_same(compile_, code, header, headers):
    assert compile_(code, header) == headers


def test_the_switch(compile_):
    assert compile_("torch::Tensor t;", IMGBUILD_LIGHT_HEADERS="0") == "plain"


def test_an_error_is_that_of_the_plain_compile_and_is_told_once(compile_):
    error = compile_("int n = torch::save() + misspelt;")
    assert error.count("error:") == 1 and "misspelt" in error
