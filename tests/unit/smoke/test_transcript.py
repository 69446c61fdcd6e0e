import json

import pytest

from imgbuild.smoke.report import Check
from imgbuild.smoke.transcript import Transcript

PLAN = json.dumps({"checks": ["nvcc", "cudnn"], "gpu": "H100", "driver": "550.54"})


def line(name, status="passed"):
    return json.dumps({"name": name, "status": status, "detail": "seen", "seconds": 1})


def read(lines, exit_code, stderr=""):
    told = []
    transcript = Transcript(told.append)
    for text in lines:
        transcript.read(text)
    transcript.close(exit_code, stderr)
    assert told == transcript.checks
    return transcript


def test_results_are_read_among_other_output():
    transcript = read(["hello", PLAN, "[1]", line("cudnn", "failed"), '{"a": 1}', line("nvcc")], 1)
    assert sorted(transcript.checks, key=lambda check: transcript.planned.index(check.name)) == [
        Check("nvcc", "passed", "seen", 1),
        Check("cudnn", "failed", "seen", 1),
    ]
    assert (transcript.gpu, transcript.driver) == ("H100", "550.54")


@pytest.mark.parametrize(
    ("lines", "exit_code", "detail"),
    [
        ([], 0, "the probe exited with 0 with no result"),
        ([PLAN, line("nvcc")], 0, "the probe exited with 0 with no result for cudnn"),
        ([PLAN], None, "the probe ran out of time with no result for nvcc, cudnn"),
        ([PLAN, line("nvcc"), line("cudnn")], 137, "the probe exited with 137"),
    ],
)
def test_a_probe_that_stops_short_is_a_failure(lines, exit_code, detail):
    assert read(lines, exit_code, "Killed\n").checks[-1] == Check("probe", "failed", f"{detail}\nKilled")
