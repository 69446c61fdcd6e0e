from dataclasses import replace

import pytest
from published import CELL, made_up_report

from imgbuild.matrix.select import select
from imgbuild.publish.proof import proof_of

KEY = "0" * 64
PASS, FAIL = {}, {"failing": "versions"}
L4, L4_FAIL = {"gpu": "L4"}, {"gpu": "L4", "failing": "gpu-matmul"}


@pytest.fixture
def cell():
    return select(cells=[CELL]).cells[0]


@pytest.mark.parametrize(
    ("history", "words"),
    [
        ([], "no smoke report"),
        ([PASS], "passed, not GPU-verified"),
        ([FAIL, PASS], "passed, not GPU-verified"),
        ([PASS, FAIL], "failed: versions"),
        ([L4, PASS], "passed, GPU-verified on L4"),
        ([FAIL, L4], "passed, GPU-verified on L4"),
        ([L4, FAIL], "failed: versions"),
        ([L4_FAIL, PASS], "failed on L4: gpu-matmul"),
        ([L4_FAIL, {"gpu": "H100"}], "failed on L4: gpu-matmul"),
        ([L4_FAIL, L4], "passed, GPU-verified on L4"),
    ],
)
def test_a_result_stands_until_its_test_is_repeated(cell, history, words):
    reports = [replace(made_up_report(cell, **each), date=f"2026-01-0{n + 1}") for n, each in enumerate(history)]
    proof = proof_of(CELL, KEY, reversed(reports))
    assert proof.describe() == words
    assert (proof.passed, proof.gpu_verified) == (words.startswith("passed"), "verified on" in words)


def test_reports_of_another_image_or_cell_prove_nothing(cell):
    reports = [made_up_report(cell, "1" * 64), replace(made_up_report(cell), cell="other")]
    assert not proof_of(CELL, KEY, reports).passed
