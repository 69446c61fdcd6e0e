from pathlib import Path

import pytest

from imgbuild.cell import DEFAULT_BASE, Framework, Request
from imgbuild.compat import catalog
from imgbuild.compat.defaults import complete
from imgbuild.compat.frameworks import frameworks
from imgbuild.compat.rules import check
from imgbuild.errors import BadInput

EVERY_PAIR = [cell for name in (*frameworks(), None) for cell in catalog.candidates(name)]


def test_an_id_means_the_same_in_every_release():
    """A new pair adds a line to frozen_defaults.txt. No line there may change."""
    frozen = Path(__file__).with_name("frozen_defaults.txt").read_text().splitlines()
    assert sorted(f"{cell.id} {cell.spelled_out}" for cell in EVERY_PAIR) == sorted(frozen)


def test_every_default_passes_the_rules_and_has_architectures():
    assert [cell.id for cell in EVERY_PAIR if not (check(cell).ok and cell.archs)] == []


@pytest.mark.parametrize(
    ("text", "cudnn", "gcc", "python", "archs"),
    [
        ("cu121-torch241", "9.1", "11", "3.12", "7.0 7.5 8.0 8.6 9.0"),
        ("cu121-torch212", "8.9", "11", "3.11", "7.0 7.5 8.0 8.6 9.0"),
        ("cu112-torch191", "8", "10", "3.8", "7.0 7.5 8.0 8.6"),
        ("cu112-torch1110", "8", "10", "3.9", "7.0 7.5 8.0 8.6"),
        ("cu113-torch1121", "8", "9", "3.10", "7.0 7.5 8.0 8.6"),
        ("cu118-torch212", "8", "11", "3.10", "7.0 7.5 8.0 8.6"),
        ("cu118-torch212-py311", "8", "11", "3.11", "7.0 7.5 8.0 8.6 9.0"),
        ("cu124-torch260", "9.1", "12", "3.12", "7.0 7.5 8.0 8.6 9.0"),
        ("cu128-torch291", "9.10", "12", "3.12", "7.0 7.5 8.0 8.6 9.0 10.0 12.0"),
        ("cu130-torch2110", "9.19", "12", "3.12", "7.5 8.0 8.6 9.0 10.0 12.0"),
        ("cu121-cudnn8", "8", "11", "3.12", "7.0 7.5 8.0 8.6 9.0"),
        ("cu112-mxnet191", "8", "10", "3.10", "7.0 7.5 8.0 8.6"),
        ("cu128-jittor1311", "8", "12", "3.10", "7.0 7.5 8.0 8.6 9.0"),
    ],
)
def test_defaults(cell, text, cudnn, gcc, python, archs):
    made = cell(text)
    assert (made.id, made.cudnn, made.gcc, made.python) == (text, cudnn, gcc, python)
    assert made.archs == tuple(archs.split())


@pytest.mark.parametrize(
    ("cuda", "asked", "version"),
    [
        ("12.1", "2.4", "2.4.1"),
        ("12.1", "2.1", "2.1.2"),
        ("12.8", "2.10", "2.10.0"),
        ("10.1", "1.8", "1.8.1"),
        ("13.0", "2.4", "2.4.1"),
        ("12.1", "2", "2.5.1"),
        ("13.2", "2.17", "2.17.0"),
    ],
)
def test_a_series_is_its_newest_patch(cuda, asked, version):
    assert complete(Request(cuda, Framework("torch", asked))).torch == version


@pytest.mark.parametrize(("asked", "cudnn"), [("9", "9.1"), ("9.1.0.70", "9.1"), ("9.5", "9.5"), ("8", "8")])
def test_cudnn_is_the_builds_unless_another_was_asked_for(cell, asked, cudnn):
    assert cell("cu121-torch241", cudnn=asked).cudnn == cudnn


def test_architectures_and_gpus_are_joined_and_ordered(cell):
    made = cell("cu128-torch291", archs=("120", "9.0a", "sm_86", "8.6+PTX"), gpus=("h100", "4090", "H100 NVL"))
    assert made.archs == ("8.6", "8.9", "9.0", "9.0a", "12.0")
    assert made.gpus == ("H100", "RTX 4090")


@pytest.mark.parametrize("text", ["cu112-torch191", "cu117-torch201", "cu117-torch1131-nvcc118"])
def test_ada_gets_ampere_code_where_nvcc_or_torch_lacks_its_own(cell, text):
    assert cell(text, gpus=("RTX 4090",)).archs == ("8.6",)


def test_the_base_is_nvidias_only_where_nothing_else_has_the_nvcc(cell):
    assert cell("cu117-torch201").base == "nvidia/cuda:11.7.1-cudnn8-devel-ubuntu22.04"
    assert cell("cu102-cudnn8").base == "nvidia/cuda:10.2-cudnn8-devel-ubuntu18.04"
    assert cell("cu117-torch201-nvcc118").base == cell("cu112-torch191").base == DEFAULT_BASE


def test_a_name_is_the_id(cell):
    assert cell("cu121-torch241", name="splats").id == "splats"


@pytest.mark.parametrize(
    "fields",
    [
        {"gpus": ("H1000",)},
        {"archs": ("Ampere",)},
        {"archs": ("12",)},
        {"python": "3"},
        {"python": "3.13t"},
        {"gcc": "$(id)"},
        {"cudnn": "latest"},
        {"nvcc": "11"},
        {"framework": Framework("torch", "nightly")},
    ],
)
def test_nonsense_is_refused_with_its_place(cell, fields):
    with pytest.raises(BadInput, match=r"^matrix\.yaml:7: "):
        cell("cu121-torch241", origin="matrix.yaml:7", **fields)
