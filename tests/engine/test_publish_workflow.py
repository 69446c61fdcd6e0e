"""The image workflow's own commands, on a stand-in image with made-up reports.

`build` is the real command, and finds that image unchanged. A test on a GPU is the one step that is replaced.
"""

import subprocess

import pytest
from published import CELL
from workflows import Runner

pytest_plugins = ["registries", "published"]


def test_a_cell_goes_from_plan_to_tags_and_only_through_the_gpu_job(project, registry, move_to_another_machine):
    image = project.build()

    def new_runner(job):
        if job not in ("plan", "build"):
            project.remove_images()
            move_to_another_machine()

    runner = Runner(project.folder, registry.host, gpu_runner="gpu", before_job=new_runner)
    assert runner.plan() == [CELL]
    repository = runner.outputs["plan"]["repository"]
    assert repository.startswith(f"{registry.host}/some-team/")

    with pytest.raises(subprocess.CalledProcessError, match="test --gpu require"):
        runner.publish(CELL)
    digest = runner.outputs["push"]["digest"]
    assert runner.outputs["push"]["status"] == "pushed"
    assert registry.tags(repository)[project.plan().input_tag] == digest
    assert CELL not in registry.tags(repository)

    runner.instead = {"imgbuild test": lambda: project.record(image, gpu="NVIDIA L4")}
    for job in ("gpu", "promote"):
        runner.job("cell.yml", job, {"inputs.cell": CELL, "inputs.repository": repository})
    assert registry.tags(repository)[CELL] == digest
    assert runner.plan() == []
    assert runner.outputs["plan"]["count"] == "0"

    runner.report()
    page = (project.folder / "report" / "index.html").read_text()
    assert digest in page
    assert 'id="gpu-verified">1<' in page
    assert f"::group::Promote {CELL}\n::endgroup::" in runner.log
    assert (
        f"| {CELL} | promoted | {digest} | passed, GPU-verified on NVIDIA L4 |"
        in (project.folder / "summary.md").read_text()
    )


def test_without_a_gpu_runner_the_smoke_test_is_enough(project, registry):
    project.build()
    runner = Runner(project.folder, registry.host)
    runner.outputs["plan"] = {"repository": (repository := registry.new_repository())}
    runner.publish(CELL)
    assert registry.tags(repository)[CELL] == runner.outputs["push"]["digest"]
    assert "not GPU-verified" in runner.log
