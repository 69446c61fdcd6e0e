import pytest

from imgbuild.compat.archs import runs, serves
from imgbuild.compat.builds import build_of


@pytest.mark.parametrize(
    ("native", "ptx", "gpu", "expected"),
    [
        (("8.6",), (), "8.9", "native"),
        (("8.6",), (), "8.0", None),
        (("8.6",), (), "9.0", None),
        (("8.6",), (), "8.7", None),
        (("8.6",), ("8.6",), "12.0", "ptx"),
        (("9.0",), ("9.0",), "8.9", None),
        (("9.0a",), (), "9.0", "native"),
        (("10.0a",), ("10.0a",), "10.3", None),
        (("10.0f",), (), "10.3", "native"),
    ],
)
def test_which_code_runs_where(native, ptx, gpu, expected):
    assert runs(native, ptx, gpu) == expected


@pytest.mark.parametrize(
    ("text", "gpu", "expected"),
    [
        ("cu121-torch241", "8.9", "native"),
        ("cu121-torch241", "12.0", None),
        ("cu118-torch212", "9.0", "ptx"),
        ("cu112-torch191", "9.0", None),
        ("cu110-torch171", "8.6", None),
        ("cu117-torch201-nvcc118", "9.0", None),
        ("cu128-torch271", "7.0", None),
        ("cu128-torch291", "10.3", "native"),
        ("cu128-jittor1311", "10.0", None),
        ("cu130-cudnn9", "7.0", None),
    ],
)
def test_nvcc_and_the_framework_must_both_serve(cell, text, gpu, expected):
    assert serves(cell(text), gpu) == expected


def test_framework_archs(cell):
    assert build_of(cell("cu132-torch2160")).archs == ("7.5", "8.0", "8.6", "9.0", "10.0", "12.0")
    assert build_of(cell("cu121-cudnn8")) is None


@pytest.mark.parametrize(
    ("text", "native", "ptx"),
    [
        ("cu112-torch191", "3.5 5.0 6.0 6.1 7.0 7.5 8.0 8.6", "5.0"),
        ("cu118-torch212", "3.5 5.0 6.0 6.1 7.0 7.5 8.0 8.6 8.9", "8.9"),
        ("cu118-torch231", "3.5 5.0 6.0 6.1 7.0 7.5 8.0 8.6 8.9", "8.9"),
    ],
)
def test_conda_builds_have_the_code_that_their_images_report(cell, text, native, ptx):
    build = build_of(cell(text))
    assert (build.archs, build.ptx) == (tuple(native.split()), (ptx,))
