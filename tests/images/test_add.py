"""`imgbuild add` on the real cell."""

import json
import uuid

import pytest
from workspaces import checks

from imgbuild.engine import images
from imgbuild.smoke import store


@pytest.fixture
def repository(engine):
    name = f"imgbuild-test-{uuid.uuid4().hex[:12]}"
    yield name
    for row in engine.api.images(name=name):
        images.remove(engine, row["Id"])


def test_a_package_is_added_and_only_the_checks_that_it_can_affect_run(project, cell_image, repository):
    matrix = project.folder / "matrix.yaml"
    matrix.write_text(text := f"repository: {repository}\ncells:\n  - cuda: 12.1\n    torch: 2.4.1  # ours\n")
    project.imgbuild("add", "--apt", "imgbuild-has-no-such-package", expect=1)
    assert (matrix.read_text(), [*project.folder.iterdir()]) == (text, [matrix])

    done = project.imgbuild("add", "tqdm", "--json")
    assert matrix.read_text() == f"{text}    packages: [tqdm]\n"
    project.imgbuild("lock", "--check")
    assert project.python("import tqdm; print(tqdm.__name__)") == "tqdm"

    (outcome,) = json.loads(done.stdout)
    first = store.reports(images.find(project.engine, cell_image).key)[-1]
    carried, ran = set(outcome["carried"][first.origin.image]), checks(done.stderr).keys()
    assert carried >= {"torch-extension", "torch-jit", "cmake"}
    assert ran >= {"framework", "pip-check", "one-copy"}
    assert sorted([*carried, *ran]) == sorted(check.name for check in first.checks)
