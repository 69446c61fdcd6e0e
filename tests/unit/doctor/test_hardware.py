import pytest

from imgbuild.compat.defaults import complete
from imgbuild.compat.host import NOT_INSTALLED, HostGpu, HostGpus
from imgbuild.compat.ids import parse_id
from imgbuild.doctor.engine import disk_check
from imgbuild.doctor.hardware import cell_fit, cells_check, gpu_checks


def host(driver, *archs):
    return HostGpus(driver, tuple(HostGpu("GPU", arch) for arch in archs))


@pytest.mark.parametrize(
    ("cell", "machine", "runs", "words"),
    [
        ("cu121-torch241", host("535.104.05", "9.0"), True, "native"),
        ("cu121-torch241", host("525.60.13", "8.9"), True, "native"),
        ("cu121-torch241", host("470.82.01", "8.0"), False, "upgrade the driver to 525"),
        ("cu121-torch241", host("570.26", "12.0"), False, "resolve --gpu 12.0"),
        ("cu121-torch241", host("535.104.05", "6.1"), False, "add 6.1 to its gpus"),
        ("cu121-torch241", host("570.26", "12.0", "8.6"), True, "cannot serve"),
        ("cu121-torch241-gcc14", host("535.104.05", "9.0"), False, "gcc up to 12"),
        ("cu121-torch241", HostGpus(problem=NOT_INSTALLED), None, "no GPU"),
    ],
)
def test_which_cells_run(cell, machine, runs, words):
    fit = cell_fit(complete(parse_id(cell)), machine, allow_unknown=False)
    assert fit.runs is runs
    assert words in f"{fit.detail} {fit.cure}"
    assert cells_check([fit], machine).status == {True: "passed", False: "failed", None: "skipped"}[runs]


@pytest.mark.parametrize(
    ("machine", "statuses"),
    [
        (host("535.104.05", "9.0"), ["passed", "passed"]),
        (host("390.157", "3.5"), ["failed", "passed"]),
        (HostGpus(problem=NOT_INSTALLED), ["warning", "skipped"]),
        (HostGpus(problem="nvidia-smi: Driver/library version mismatch"), ["failed", "skipped"]),
        (HostGpus("470.82.01", (), "nvidia-smi: no architecture is known for X"), ["passed", "warning"]),
    ],
)
def test_driver_and_gpus(machine, statuses):
    assert [check.status for check in gpu_checks(machine)] == statuses


def test_disk():
    statuses = [disk_check(free, "here").status for free in (None, 3 * 10**9, 15 * 10**9, 10**11)]
    assert statuses == ["skipped", "failed", "warning", "passed"]
