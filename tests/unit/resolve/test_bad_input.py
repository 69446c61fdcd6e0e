import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from imgbuild.errors import BadInput


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("environment.yml", "name: a\ndependencies:\n  - a\n b: [", "environment.yml:4: not valid YAML"),
        ("environment.yml", "", "environment.yml: not a conda environment file"),
        ("environment.yml", "[" * 5000, "environment.yml: not valid YAML"),
        ("pyproject.toml", "[project]\nname = \n", "pyproject.toml:2: not valid TOML"),
        ("requirements.txt", b"\x7fELF\x02\x01\x01\x00\x00", "requirements.txt: not a text file"),
        ("requirements.txt", "#" * 5_000_000, "larger than 4 MB"),
    ],
    ids=range(6),
)
def test_a_broken_file_is_named(project, name, content, message, read):
    with pytest.raises(BadInput, match=message):
        read(project({name: content}))


def test_a_path_that_is_not_there_or_not_a_list(project, read):
    root = project({"README.md": "Install it like so:\nthen run the demo\n"})
    with pytest.raises(BadInput, match="no such file or folder"):
        read(root / "absent")
    with pytest.raises(BadInput, match="not a list of requirements"):
        read(root / "README.md")


def test_what_cannot_be_read_is_told_and_the_rest_counts(project, read):
    lines = ["-r absent.txt", "-r pipe", "-r https://example.org/r.txt", "see the manual", "torch==2.1.0"]
    root = project({"requirements.txt": "\n".join(lines), "setup.py": "print 'old'"})
    os.mkfifo(root / "pipe")
    found = read(root)
    assert found.declared()["torch"] == "2.1.0"
    places = [warning.partition(": ")[0] for warning in found.main.warnings()]
    assert places == [*(f"requirements.txt:{line}" for line in (1, 2, 3, 4)), "setup.py:1"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "gbk"])
def test_encodings_without_a_mark(project, encoding, read):
    root = project({"requirements.txt": "# 依赖\r\ntorch==2.1.0\r\n".encode(encoding)})
    assert read(root).declared()["torch"] == "2.1.0"


def test_setup_py_is_never_run(project, read):
    root = project({"setup.py": "open(__file__ + '.ran', 'w')\nsetup(install_requires=['torch==2.1.0'])"})
    assert read(root).declared()["torch"] == "2.1.0"
    assert os.listdir(root) == ["setup.py"]


@pytest.mark.parametrize("flag", [{"torch": "new"}, {"cuda": "cuX"}, {"python": ""}, {"driver": "latest"}])
def test_a_flag_that_is_no_version(resolved, flag):
    with pytest.raises(BadInput, match=r"is not a (driver )?version"):
        resolved({}, **flag)


WORDS = "torch python cudatoolkit 1 2.0 11.8 cu118 -r -e -f .whl git+ a:// == >= ::"
PIECES = [*WORDS.split(), *"=!~|,;@/.*+[]('#\\ "]
LINES = st.lists(st.sampled_from(PIECES), max_size=9).map("".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(LINES, max_size=12))
def test_any_line_gets_an_answer_or_a_clear_error(project, read, lines):
    files = {
        "requirements.txt": "\n".join(["einops", *lines]),
        "env.yml": "dependencies:\n- pip\n" + "".join(f"- {line!r}\n" for line in lines if "'" not in line),
    }
    with suppress(BadInput):
        found = read(project(files))
        assert "einops" in [item.name for item in found.main.declarations.dependencies]
        assert set(found.declared()) == {"python", "torch", "cuda"}
