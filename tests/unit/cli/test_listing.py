import json
import os
import subprocess
import sys

import pytest

from imgbuild.matrix.schema import json_schema


@pytest.fixture
def imgbuild(tmp_path):
    def run(*arguments, python=(), **variables):
        command = [sys.executable, *python, "-m", "imgbuild", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True)

    return run


def test_json_in_an_empty_folder(imgbuild):
    result = imgbuild("list", "--json", "--cell", "cu121-torch241", "--repository", "example.org/gpu")
    (cell,) = json.loads(result.stdout)
    expected = {"cuda": "12.1", "cudnn": "9.1", "torch": "2.4.1", "gcc": "11", "python": "3.12"}
    assert {key: cell[key] for key in expected} == expected
    assert (cell["id"], cell["image"]) == ("cu121-torch241", "example.org/gpu:cu121-torch241")
    assert "8.6" in cell["archs"]


def test_the_table_lists_an_impossible_cell_too(imgbuild, tmp_path):
    (tmp_path / "matrix.yaml").write_text("cells: [{cuda: 12.1, torch: 2.4.1, gcc: 13, archs: 8.6, name: a}]")
    assert imgbuild("list").stdout.splitlines() == [
        "CELL  CUDA  CUDNN  FRAMEWORK    GCC  PYTHON  ARCHS  IMAGE",
        "a     12.1  9.1    torch 2.4.1  13   3.12    8.6    imgbuild:a",
    ]


def test_a_bad_matrix_exits_2(imgbuild, tmp_path):
    (tmp_path / "m.yaml").write_text("cells:\n- {cuda: 12.1, troch: 2.4.1}\n")
    result = imgbuild("list", "--json", "--matrix", "m.yaml")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == "m.yaml:2: unknown key 'troch' in a cell\n  did you mean torch?\n"


def test_list_imports_nothing_heavy(imgbuild):
    report = imgbuild("list", python=("-X", "importtime")).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "imgbuild.matrix.select" in imported
    assert not imported & {"docker", "jinja2", "requests", "rich", "rattler", "oras"}


def test_the_shell_completes_ids_from_the_named_matrix(imgbuild, tmp_path):
    (tmp_path / "m.yaml").write_text("cells: [{cuda: 12.1, name: mine}, {cuda: 12.1, name: other}]")
    words = "imgbuild list --matrix m.yaml --cell m"
    result = imgbuild(_IMGBUILD_COMPLETE="complete_bash", COMP_WORDS=words, COMP_CWORD="5")
    assert result.stdout.split() == ["mine"]


def test_schema(imgbuild):
    assert json.loads(imgbuild("schema").stdout) == json_schema()
