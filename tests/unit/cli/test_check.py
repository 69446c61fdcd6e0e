import json
import subprocess
import sys

import pytest

MATRIX = """\
version: 1
cells:
  - {cuda: 12.4, torch: 2.5.1, gcc: 14}
  - {cuda: 11.7, torch: 2.0.1}
"""


@pytest.fixture
def check(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "imgbuild", "check", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_every_shipped_cell_passes(check):
    done = check()
    assert done.returncode == 0
    assert "cu121-torch241: ok" in done.stdout.splitlines()


def test_json_has_every_cell_though_one_is_impossible(check, tmp_path):
    (tmp_path / "matrix.yaml").write_text(MATRIX)
    done = check("--json")
    impossible, warned = json.loads(done.stdout)
    assert done.returncode == 2
    assert impossible == {
        "id": "cu124-torch251-gcc14",
        "ok": False,
        "problems": [{"rule": "gcc", "message": "nvcc 12.4 accepts gcc up to 13"}],
        "warnings": [],
        "suggestion": "cu124-torch251-gcc13",
    }
    assert warned["ok"] and [warning["rule"] for warning in warned["warnings"]] == ["nvcc-source"]
    assert "matrix.yaml:3: cu124-torch251-gcc14 cannot work" in done.stderr


def test_a_warning_alone_exits_0(check):
    done = check("--cell", "cu117-torch201")
    assert (done.returncode, done.stdout) == (0, "cu117-torch201: ok\n")
    assert done.stderr.startswith("warning: cu117-torch201: only an nvidia/cuda")


def test_a_newer_release_passes_with_the_flag_or_the_variable(check, monkeypatch):
    assert check("--cell", "cu132-torch2170").returncode == 2
    assert check("--cell", "cu132-torch2170", "--allow-unknown").returncode == 0
    monkeypatch.setenv("IMGBUILD_ALLOW_UNKNOWN", "1")
    assert check("--cell", "cu132-torch2170").returncode == 0
