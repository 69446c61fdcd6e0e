"""The one real cell that these tests build."""

import json
import os

import pytest
from engines import imgbuild
from workspaces import Workspace

from imgbuild.files import shipped
from imgbuild.matrix.select import select

CELL = "cu121-torch241"
REPOSITORY = "imgbuild-test"


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("images")


@pytest.fixture(autouse=True)
def own_home(shared_home, monkeypatch):
    """One home for all these tests, so that they share the cell's smoke report and downloads."""
    monkeypatch.setenv("IMGBUILD_HOME", str(shared_home))


@pytest.fixture(scope="session")
def cell():
    return select(matrix=shipped() / "matrix.yaml", cells=[CELL]).only()


@pytest.fixture(scope="session")
def built(engine, shared_home, tmp_path_factory):
    """What `imgbuild build --json` says of the cell, in an empty folder."""
    done = imgbuild(
        *("build", "--cell", CELL, "--repository", REPOSITORY, "--json"),
        cwd=tmp_path_factory.mktemp("empty"),
        env=os.environ | {"IMGBUILD_HOME": str(shared_home)},
        timeout=3600,
    )
    assert done.returncode == 0, done.stderr
    (outcome,) = json.loads(done.stdout)
    return outcome


@pytest.fixture(scope="session")
def cell_image(built):
    return built["image"]


@pytest.fixture
def project(engine, tmp_path):
    made = Workspace(engine, tmp_path)
    yield made
    made.remove_images()
