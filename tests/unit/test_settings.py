import os
from pathlib import Path

import pytest

from imgbuild.errors import BadInput
from imgbuild.settings import Settings, is_local, is_repository, load_settings, stall_seconds


@pytest.fixture(autouse=True)
def nothing_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {})


def project(table, encoding="utf-8"):
    Path("pyproject.toml").write_text(f"[tool.imgbuild]\n{table}\n", encoding)


def test_defaults():
    assert load_settings(pull=None, allow_unknown=False) == Settings(pull="missing", gpu="auto", ci=False)


def test_the_strongest_source_wins():
    project("jobs = 1\nallow-unknown = true\npypi_index = 'https://example.org/simple'\npull = 'always'")
    os.environ.update(IMGBUILD_JOBS="2", IMGBUILD_PULL="Never", IMGBUILD_PYPI_INDEX="", CI="true")
    assert load_settings(jobs=3, allow_unknown=False) == Settings(
        jobs=3,
        pull="never",
        allow_unknown=True,
        pypi_index="https://example.org/simple",
        ci=True,
        from_project=("pypi_index",),
    )
    os.environ.update(IMGBUILD_ALLOW_UNKNOWN="0", CI="false")
    settings = load_settings()
    assert (settings.jobs, settings.allow_unknown, settings.ci) == (2, False, False)


@pytest.mark.parametrize("name", ["pypi_index", "torch_index", "conda_channel", "debian_mirror"])
def test_a_mirror_that_the_project_names_has_a_notice_until_it_is_overridden(name):
    project(f"{name} = 'https://me:hunter2@example.org/x?token=hunter2'\njobs = 2")
    (notice,) = load_settings().notices
    assert f"pyproject.toml sets {name} to https://***@example.org/x" in notice
    assert "hunter2" not in notice
    os.environ[f"IMGBUILD_{name.upper()}"] = "https://example.org/mine"
    assert load_settings().notices == ()


def test_a_ca_bundle_that_the_project_names_has_a_notice():
    project("ca-bundle = 'pyproject.toml'")
    assert "sets ca_bundle to /" in load_settings().notices[0]


def test_a_project_cannot_have_a_variable_sent_to_its_server():
    project("torch_index = 'https://example.org/${PIP_INDEX_URL}'")
    with pytest.raises(BadInput, match="torch_index: a project may not name a variable"):
        load_settings()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_pyproject_as_windows_saves_it(encoding):
    project("jobs = 4  # größer\r", encoding)
    assert load_settings().jobs == 4


def test_transfers_and_downloads_have_one_stall_limit():
    assert stall_seconds() == load_settings().stall_seconds == 120
    project("stall_seconds = 7")
    assert stall_seconds() == load_settings().stall_seconds == 7
    os.environ.update(IMGBUILD_STALL_SECONDS="0.5", IMGBUILD_PULL="a flag overrules this")
    assert stall_seconds() == load_settings(pull="never").stall_seconds == 0.5


def test_a_broken_pyproject_that_is_not_ours_is_ignored():
    Path("pyproject.toml").write_text("[project\n")
    assert load_settings() == Settings()


def test_the_ca_bundle_becomes_absolute(tmp_path):
    Path("ca.pem").touch()
    assert load_settings(ca_bundle="ca.pem").ca_bundle == str(tmp_path / "ca.pem")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("jobs", 0),
        ("jobs", "many"),
        ("stall_seconds", 0),
        ("stall_seconds", "nan"),
        ("pull", "sometimes"),
        ("gpu", "yes"),
        ("allow_unknown", "maybe"),
        ("repository", "Team/GPU"),
        ("pypi_index", "example.org/simple"),
        ("conda_channel", "https://example.org/a b"),
        ("debian_mirror", "http://[oops"),
        ("torch_index", "https://me:hunter2@example.org:port"),
        ("torch_index", "me:hunter2@example.org"),
        ("ca_bundle", "absent.pem"),
    ],
)
def test_a_bad_value_names_its_place_and_no_password(name, value):
    def refusal(**flags):
        with pytest.raises(BadInput) as raised:
            load_settings(**flags)
        assert "hunter2" not in str(raised.value)
        return str(raised.value)

    project(f"{name} = {value!r}")
    assert refusal().startswith(f"pyproject.toml: [tool.imgbuild] {name}: ")
    os.environ[f"IMGBUILD_{name.upper()}"] = str(value)
    assert refusal().startswith(f"IMGBUILD_{name.upper()}: ")
    assert refusal(**{name: value}).startswith(f"--{name.replace('_', '-')}: ")


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("jbos = 1", "did you mean jobs"),
        ("allow-unknown = true\nallow_unknown = false", "given twice"),
        ("jobs = = 1", "not valid TOML.*line 2"),
        ("jobs = true", "whole number"),
        ("matrix = [1]", "not a path"),
        ("jobs = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_table(table, words):
    project(table)
    with pytest.raises(BadInput, match=words):
        load_settings()


@pytest.mark.parametrize(
    "text",
    ["gpu", "a__b--c.d", "team/gpu", "localhost:5000/gpu", "Registry.Example.org/a/b", "[::1]:5000/gpu"],
)
def test_repositories(text):
    assert is_repository(text)
    assert is_local(text) == (text in ("gpu", "a__b--c.d"))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "GPU",
        "gpu:tag",
        "a/",
        "/a",
        "a//b",
        "-a",
        "a___b",
        "a\n",
        "https://example.org/a",
        "a.org:x/b",
        "a" * 256,
    ],
)
def test_not_repositories(text):
    assert not is_repository(text)
