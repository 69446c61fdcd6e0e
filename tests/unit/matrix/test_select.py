from pathlib import Path

import pytest

from imgbuild.errors import BadInput
from imgbuild.matrix.select import completions, select

MATRIX = """
repository: team/gpu
defaults: {packages: [scipy]}
cells:
  - {cuda: 12.1, torch: 2.4.1, python: [3.12, 3.10], apt: [ffmpeg]}
  - {cuda: 12.4, torch: 2.5.1, name: splat}
  - {cuda: 12.4, torch: 2.6.0, python: [3.9, 3.10], apt: [ffmpeg]}
  - {cuda: 12.1, torch: 2.4.1, gcc: 13}
"""


@pytest.fixture(autouse=True)
def matrix(empty_folder):
    Path("matrix.yaml").write_text(MATRIX)


def ids(*cells, **options):
    return [cell.id for cell in select(cells=list(cells), **options).cells]


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (["cu121-torch241"], ["cu121-torch241"]),
        (["CU121-Torch241"], ["cu121-torch241"]),
        (["splat"], ["splat"]),
        (["cu124-torch251"], ["splat"]),
        (["cu124-torch251-py39"], ["cu124-torch251-py39"]),
        (["cu124-torch260"], ["cu124-torch260"]),
        (["cu121-cudnn9"], ["cu121-cudnn9"]),
        (["splat", "*-py310", "s*"], ["splat", "cu121-torch241-py310", "cu124-torch260-py310"]),
    ],
)
def test_cells(asked, expected):
    assert ids(*asked) == expected


def test_an_unlisted_id_gets_the_defaults_and_nothing_of_its_neighbours():
    (cell,) = select(cells=["cu124-torch260"]).cells
    assert (cell.extras.packages, cell.extras.apt) == (("scipy",), ())


def test_another_spelling_of_a_listed_id_is_the_listed_cell():
    (cell,) = select(cells=["cu121-torch241-py312"]).cells
    assert (cell.id, cell.extras.apt) == ("cu121-torch241", ("ffmpeg",))


def test_an_id_outranks_the_defaults_versions():
    Path("matrix.yaml").write_text("defaults: {cuda: 11.8, torch: 2.1.2, python: 3.10, gcc: [9, 10]}\ncells: []")
    assert ids("cu121-torch241", "cu121-torch241-py39") == ["cu121-torch241-py310", "cu121-torch241-py39"]


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ("splatt", "did you mean splat?"),
        ("cu121-troch241", "did you mean cu121-torch241?"),
        ("cu13*", "matches 'cu13*'"),
        ("[", "matches"),
        ("", "imgbuild list"),
    ],
)
def test_choosing_nothing_is_an_error_even_beside_a_good_choice(asked, words):
    with pytest.raises(BadInput) as raised:
        ids("splat", asked)
    assert words in str(raised.value)


def test_with_no_choice():
    assert len(ids(default_all=True)) == len(ids(every=True)) == 6
    with pytest.raises(BadInput, match="--cell ID, or pass --all"):
        ids()
    Path("matrix.yaml").write_text("cells: [{torch: 2.4.1+cu121}]")
    assert ids() == ["cu121-torch241"]
    Path("matrix.yaml").write_text("cells: [{torch: 2.4.1+cu121}]\nexclude: [{cuda: 12.1}]")
    with pytest.raises(BadInput, match="no cells"):
        ids(every=True)


def test_all_and_a_cell_add_up():
    assert ids("splat", "cu128-torch291", every=True) == [*ids(every=True), "cu128-torch291"]


def test_settings_outrank_the_matrix(monkeypatch):
    assert select(every=True).repository == "team/gpu"
    assert select(every=True, repository="mine").repository == "mine"
    Path("other.yaml").write_text("cells: [{cuda: 12.1, name: other}]")
    monkeypatch.setenv("IMGBUILD_MATRIX", "other.yaml")
    assert ids() == ["other"]


def test_completions():
    assert completions("cu124") == ["cu124-torch260-py39", "cu124-torch260-py310"]
    assert completions("cu", "absent.yaml") == []
