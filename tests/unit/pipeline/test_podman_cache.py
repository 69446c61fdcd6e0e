import re

import pytest

from imgbuild.pipeline.podman_cache import with_hashes
from imgbuild.pipeline.progress import title


def changed_steps(files, changes):
    before, after = (
        re.findall(r"(?m)^RUN --(?:.*\\\n)*.*", with_hashes(each)["Dockerfile"].decode())
        for each in (files, files | changes)
    )
    return [title(new) for old, new in zip(before, after, strict=True) if old != new]


@pytest.mark.parametrize(
    ("file", "steps"),
    [
        ("layers/cudnn-nccl/wheels.txt", ["nccl", "install_extension"]),
        ("layers/framework/wheels.txt", ["python, dependencies, framework", "install_extension"]),
        ("layers/compile-ops/source/kernel.cu", ["compile-ops", "install_extension"]),
        ("tools/install-wheels", ["nvcc", "cudnn-nccl", "framework", "install_extension"]),
        ("host/env", []),
    ],
)
def test_a_changed_file_changes_the_steps_that_see_it(project, file, steps):
    """An extension is installed from a stage that stands on all the layers below it."""
    project.matrix({"cuda": "12.1", "torch": "2.4.1", "extensions": [project.extension("ops")]})
    files = dict(project.plan().context.files)
    found = changed_steps(files, {file: b"new"})
    assert len(found) == len(steps) and all(step in name for step, name in zip(steps, found, strict=True)), found
