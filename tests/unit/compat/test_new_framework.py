"""A framework is one data file and one probe module. This adds a made-up one to a copy of the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from indexes import Indexes

from imgbuild import files

BUILD = {"cuda": "12.1 12.4", "source": "pypi", "cudnn": "9", "archs": "8.0 9.0"}
RELEASE = {"python": "3.11 3.12", "default_python": "3.12", "cxx": 17, "min_gcc": 9, "builds": [BUILD]}
DATA = {
    "version": 1,
    "framework": {
        "title": "Flux",
        "distributions": ["flux"],
        "companions": ["flux-vision"],
        "buildable": True,
        "env": {"FLUX_CACHE": "off"},
    },
    "sources": {"memory": {"verified": False, "where": "made up"}},
    "cited": dict.fromkeys(("python", "packages", "cxx", "min_gcc", "cuda", "cudnn", "archs"), "memory"),
    "rows": [{"version": version, "packages": {"flux": version}, **RELEASE} for version in ("0.4.30", "0.10.0")],
}
MODULE = """
from . import with_toolkit
from .gpu import Backend
from .runner import Check

CHECKS = [Check("framework", lambda cell: f"Flux {cell.framework_version}")]
BACKEND = Backend(CHECKS, with_toolkit.available, with_toolkit.compute, with_toolkit.compute)
"""


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    root = tmp_path_factory.mktemp("checkout")
    for folder in ("builder", "dockerfiles"):
        shutil.copytree(files.shipped() / folder, root / folder)
    shutil.copy(files.shipped() / "matrix.yaml", root)
    (root / "builder/imgbuild/compat/data/flux.json").write_text(json.dumps(DATA))
    (root / "dockerfiles/probe/with_flux.py").write_text(MODULE)
    return root


@pytest.fixture
def python(checkout, tmp_path):
    """Runs Python with the copy on its path, and returns the output."""

    def run(*arguments, code=0):
        env = os.environ | {"PYTHONPATH": str(checkout / "builder"), "IMGBUILD_HOME": str(tmp_path / "home")}
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == code, done.stderr
        return done.stdout

    return run


@pytest.fixture
def imgbuild(python):
    return lambda *arguments, code=0: json.loads(python("-m", "imgbuild", *arguments, code=code))


def test_a_matrix_lists_it(imgbuild, tmp_path):
    (tmp_path / "matrix.yaml").write_text("cells: [{cuda: 12.1, flux: [0.4, 0.10.0]}]")
    assert [(cell["id"], cell["archs"]) for cell in imgbuild("list", "--json")] == [
        ("cu121-flux0430", ["8.0", "8.6", "9.0"]),
        ("cu121-flux0100", ["8.0", "8.6", "9.0"]),
    ]


def test_an_id_names_it(imgbuild):
    cells = imgbuild("list", "--json", "--cell=cu124-flux0430-py311", "--cell=cu124-flux0100")
    assert [(cell["framework"]["version"], cell["python"]) for cell in cells] == [
        ("0.4.30", "3.11"),
        ("0.10.0", "3.12"),
    ]


def test_the_rules_judge_it(imgbuild):
    good, bad = imgbuild("check", "--json", "--cell=cu121-flux0430", "--cell=cu126-flux0430", code=2)
    assert (good["ok"], bad["suggestion"]) == (True, "cu124-flux0430")
    assert bad["problems"][0]["message"] == "flux 0.4.30 has no build for CUDA 12.6, only for 12.1, 12.4"


def test_the_schema_has_it(imgbuild):
    keys = imgbuild("schema")["definitions"]["cell"]["properties"]
    assert keys["flux"]["description"].startswith("Flux: ")
    assert {"flux", "flux-vision"} <= keys["build_from"]["properties"].keys()


def test_resolve_chooses_it(imgbuild, tmp_path):
    (tmp_path / "requirements.txt").write_text("flux==0.4.30\n")
    assert imgbuild("resolve", "--json")["cell"]["id"] == "cu121-flux0430"


def test_the_probe_runs_its_checks(python, checkout):
    script = (
        "from imgbuild.matrix.select import select; from imgbuild.smoke.expect import expect_option\n"
        "print(expect_option(select(cells=['cu121-flux0430']).only()))"
    )
    options = [python("-c", script), "--only=framework", "--only=gpu-*", "--no-gpu=none"]
    plan, *_, result = map(json.loads, python(checkout / "dockerfiles/probe", *options).splitlines())
    assert plan["checks"][:2] == ["framework", "gpu-available"]
    assert (result["status"], result["detail"]) == ("passed", "Flux 0.4.30")


@pytest.fixture
def mirror(checkout, monkeypatch):
    """An index and a channel with Flux, and with what every cell for CUDA 12.1 needs."""
    shipped = json.loads((files.shipped() / "locks/cu121-cudnn8.json").read_bytes())
    with Indexes() as indexes:
        for package in shipped["packages"]:
            if package["source"] == "conda":
                indexes.conda(package["name"], package["version"], package["build"])
            else:
                indexes.wheel(package["name"], package["version"])
        indexes.wheel("cuda-toolkit", "12.1.1", ["nvidia-cublas-cu12; extra == 'all'"])
        indexes.wheel("nvidia-cudnn-cu12", "9.1.0.70")
        indexes.wheel("flux", "0.4.30")
        file = indexes.conda("micromamba", "2.0", files={"bin/micromamba": "#!/bin/sh\n"})
        for tools in (checkout / "dockerfiles").glob("tools/*.txt"):
            line = f"linux-64/{file}#{indexes.sha256(file)}"
            tools.write_text(re.sub(r"(?m)^linux-64/micromamba-.*", line, tools.read_text()))
        for name, url in indexes.env.items():
            monkeypatch.setenv(name, url)
        yield


def test_it_locks_and_renders(imgbuild, python, mirror, tmp_path):
    (tmp_path / "matrix.yaml").write_text("cells: [{cuda: 12.1, flux: 0.4.30}]")
    (row,) = imgbuild("lock", "--json")
    packages = json.loads((tmp_path / row["lock"]).read_bytes())["packages"]
    assert [(p["layer"], p["version"]) for p in packages if p["name"] == "flux"] == [("framework", "0.4.30")]
    python("-m", "imgbuild", "render", "--out", "out")
    assert "FLUX_CACHE=" in next((tmp_path / "out").rglob("Dockerfile")).read_text()
