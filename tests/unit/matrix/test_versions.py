import pytest

from imgbuild.matrix import versions


@pytest.mark.parametrize(
    ("reader", "spellings", "expected"),
    [
        (versions.cuda, "12.1 cu121 CU121 12.1.1 12.1.105 cuda12.1 121 12.1.x", "12.1"),
        (versions.cuda, "13.0 cu130", "13.0"),
        (versions.cuda, "9.2 cu92", "9.2"),
        (versions.cudnn, "9 cudnn9 9.x", "9"),
        (versions.cudnn, "9.10 9.10.2.21", "9.10"),
        (versions.gcc, "11 11.4.0 gcc-11 gcc11", "11"),
        (versions.python, "3.10 3.10.14 py310 cp310 310 python3.10", "3.10"),
        (versions.python, "3.8 py38", "3.8"),
        (versions.framework, "2.10 2.10.* v2.10", ("2.10", None)),
        (versions.framework, "2.4.0 ==2.4.0", ("2.4.0", None)),
        (versions.framework, "2.4.1+cu121", ("2.4.1", "12.1")),
        (versions.archs, "8.6 86 sm_86 compute_86 8.6+PTX", ("8.6",)),
        (versions.archs, "12.0 120 sm_120", ("12.0",)),
        (versions.archs, "8.6;9.0+PTX 86,90", ("8.6", "9.0")),
    ],
)
def test_spellings(reader, spellings, expected):
    assert {reader(text) for text in spellings.split()} == {expected}


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        *((versions.cuda, text) for text in ("12", "cu12", "12,1", "latest", "", "12.1; id", "\u0661\u0662.1")),
        *((versions.framework, text) for text in ("2", "241", "2.4.1+cpu", ">=2.4", "2.4.1rc1", "2.4.1.1")),
        (versions.python, "3"),
        (versions.gcc, "9" * 5000),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_what_names_no_one_version_is_refused(reader, text):
    with pytest.raises(ValueError, match=r"not a version|needs its minor|not a CUDA build"):
        reader(text)
