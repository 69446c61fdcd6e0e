import json
import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    (tmp_path / "requirements.txt").write_text("torch==2.4.1+cu121\neinops\n")

    def imgbuild(*arguments):
        command = [sys.executable, "-m", "imgbuild", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return imgbuild


def test_the_json_cell_is_the_one_that_list_shows(run):
    done = run("resolve", "--gpu", "NVIDIA H100 80GB HBM3", "--driver", "550.54", "--write", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["compromises"], answer["warnings"]) == (0, [], [])
    assert answer["declared"] == {"python": None, "torch": "2.4.1", "cuda": "12.1"}
    assert [answer["cell"]] == json.loads(run("list", "--json").stdout)


def test_the_text_names_the_cell_and_the_line(run):
    shown = run("resolve", "--gpu", "rtx3070", "--driver", "535").stdout
    assert "cu121-torch241" in shown
    assert "requirements.txt:1" in shown


def test_no_cell_is_null_and_exit_2(run):
    done = run("resolve", "--gpu", "5090", "--driver", "535.104.05", "--json")
    assert (done.returncode, json.loads(done.stdout)["cell"]) == (2, None)
    assert "needs driver 570" in done.stderr


def test_an_ambiguous_gpu_gets_the_candidates(run):
    done = run("resolve", "--gpu", "6000")
    assert (done.returncode, done.stdout) == (2, "")
    assert "RTX 6000 Ada" in done.stderr
