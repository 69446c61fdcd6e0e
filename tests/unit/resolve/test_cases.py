import json
import shutil
from pathlib import Path

import pytest
import yaml

from imgbuild.compat.rules import check
from imgbuild.matrix.load import load_matrix
from imgbuild.resolve.install_options import read_project

CASES = Path(__file__).parents[2] / "cases" / "projects"
INDEX = json.loads((CASES / "index.json").read_text())
MORE = yaml.safe_load((CASES / "more.yaml").read_text())
SUBJECTS = ("python", "torch", "cuda")

each_case = pytest.mark.parametrize("case", INDEX, ids=lambda case: case["dir"])


@each_case
def test_declared_by_the_folder_and_by_its_file(case):
    expected = {subject: case[subject] for subject in SUBJECTS}
    assert read_project(CASES / case["dir"]).declared() == expected
    assert read_project(CASES / case["dir"] / case["file"]).declared() == expected


@each_case
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_declared_as_windows_saves_it(case, encoding, project):
    folder = CASES / case["dir"]
    texts = {path.relative_to(folder): path.read_text() for path in folder.rglob("*") if path.is_file()}
    root = project({name: text.replace("\n", "\r\n").encode(encoding) for name, text in texts.items()})
    assert read_project(root).declared() == {subject: case[subject] for subject in SUBJECTS}


@each_case
@pytest.mark.parametrize("gpus", [(), ("RTX 3070",), ("RTX 5090",)], ids=str)
def test_the_written_matrix_has_just_the_chosen_cell(case, gpus, resolved, tmp_path):
    root = Path(shutil.copytree(CASES / case["dir"], tmp_path / "copy"))
    chosen = resolved(root, *gpus).cell
    resolved(root, *gpus, write=True)
    (cell,) = load_matrix(root / "matrix.yaml").cells
    assert (cell.id, cell.spelled_out, cell.archs, cell.gpus) == (
        chosen.id,
        chosen.spelled_out,
        chosen.archs,
        gpus,
    )
    assert check(cell).ok


@pytest.mark.parametrize("name", MORE)
def test_more(name, project):
    case = MORE[name]
    found = read_project(project(case["files"]))
    assert found.declared() == dict(zip(SUBJECTS, case["declared"], strict=True))
    if "warns" not in case:
        assert [warning for variant in found.variants for warning in variant.warnings()] == []


@pytest.mark.parametrize("name", [name for name in MORE if "warns" in MORE[name]])
def test_more_warn(name, resolved):
    warnings = "\n".join(resolved(MORE[name]["files"]).warnings)
    for part in MORE[name]["warns"]:
        assert part in warnings
