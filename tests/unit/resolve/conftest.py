import pytest

from imgbuild.compat.host import NOT_INSTALLED, HostGpus
from imgbuild.project.load import read_project
from imgbuild.resolve import target
from imgbuild.resolve.flags import flag_constraints
from imgbuild.resolve.install_options import install_options
from imgbuild.resolve.resolution import resolve


@pytest.fixture
def project(tmp_path):
    """Lays out a project from {name: text or bytes}, and returns its folder."""

    def lay_out(files):
        root = tmp_path / "project"
        root.mkdir(exist_ok=True)
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    return lay_out


@pytest.fixture(scope="session")
def read():
    return lambda path: install_options(read_project(path))


@pytest.fixture
def resolved(project, monkeypatch):
    """Resolves a path or {name: text}, whatever GPUs the host of the tests has."""
    monkeypatch.setattr(target, "host_gpus", lambda: HostGpus(problem=NOT_INSTALLED))

    def run(given, *gpus, driver=None, torch=None, cuda=None, python=None, write=False):
        path = project(given) if isinstance(given, dict) else given
        return resolve(path, target.find_target(list(gpus), driver), flag_constraints(torch, cuda, python), write)

    return run
