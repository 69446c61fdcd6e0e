"""The published table is true: each shipped cell has a passing report of the inputs that it has now."""

import pytest
from engines import imgbuild

from imgbuild.files import shipped
from imgbuild.matrix.select import select
from imgbuild.pipeline.plan import plan
from imgbuild.smoke.report import loads

SELECTION = select(matrix=shipped() / "matrix.yaml", every=True)


@pytest.mark.parametrize("cell", SELECTION.cells, ids=lambda cell: cell.id)
def test_a_shipped_cell_has_current_evidence(cell):
    report = loads((shipped() / "evidence" / f"{cell.id}.json").read_bytes())
    assert report.passed
    assert report.inputs == plan(SELECTION, cell).inputs, "build the cell, then run scripts/evidence"


def test_the_table_in_the_docs_is_the_generated_one():
    table = imgbuild("report", "--markdown", cwd=shipped()).stdout
    assert table.count("\n") > len(SELECTION.cells)
    assert table in (shipped() / "docs/cells.md").read_text()
