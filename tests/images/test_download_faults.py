"""The templates' own installers, against a mirror that is damaged or stalls."""

import pytest
from engines import cannot_run
from indexes import Indexes
from small_builds import CELL, SmallBuild, finish

from imgbuild.cell import DEFAULT_BASE
from imgbuild.engine.base import ensure_base
from imgbuild.pipeline.context import build_arguments
from imgbuild.settings import Settings

SECONDS = {"wheel": 300, "conda": 600}  # by when a build has to have given up
START = "COPY layers/small/list /list\nRUN --mount=type=bind,source=host,target=/imgbuild/host /imgbuild/tools/bin/"
WHEELS = START + 'install-wheels /list --target /wheels && ls /wheels/tiny-1.0.dist-info && test -z "$(ls -A /tmp)"'
# The host fetches micromamba from the real channel, so only this step may be told of the other.
CONDA = START.replace("/imgbuild/tools/bin/", "FTP_PROXY={} /imgbuild/tools/bin/install-conda /conda /list")


@pytest.fixture(params=["wheel", "conda"])
def mirrored(request, engine, tmp_path):
    """A mirror with one package, that package's file name, and a function that builds with it."""
    if engine.network_mode != "host":
        cannot_run("builds on this engine cannot reach the host's loopback")
    base = ensure_base(engine, DEFAULT_BASE, "never", print)
    with Indexes(password="hunter2") as indexes:
        env = {"IMGBUILD_STALL_SECONDS": "2"}
        if request.param != "conda":
            file, dockerfile = indexes.wheel("tiny", "1.0"), WHEELS
            line = f"tiny==1.0 --hash=sha256:{indexes.sha256(file)}"
            env["IMGBUILD_PYPI_INDEX"] = indexes.env["IMGBUILD_PYPI_INDEX"]
        else:
            settings = Settings(conda_channel=indexes.env["IMGBUILD_CONDA_CHANNEL"], stall_seconds=2)
            file, dockerfile = (
                indexes.conda("tiny", "1.0", files={"tiny.txt": "1"}),
                CONDA.format(build_arguments(base, settings)["FTP_PROXY"]),
            )
            line = f"linux-64/{file}#{indexes.sha256(file)}"
        build = SmallBuild(engine, tmp_path, base, dockerfile, {"list": f"{line}\n"}, tools=True)
        yield (
            indexes,
            file,
            build,
            lambda: finish(build.start("--no-test", "--ignore-disk", env=env), SECONDS[request.param]),
        )
        build.remove()


def test_a_package_whose_hash_differs_from_the_lock_is_refused(mirrored):
    indexes, file, build, run = mirrored
    indexes.damage(file)
    done = run()
    assert (done.returncode, "hash differs from the lock" in done.stderr) == (1, True), done.stderr
    assert build.tags() == []


# micromamba has limits of its own, and takes minutes to give up.
@pytest.mark.parametrize("mirrored", ["wheel", pytest.param("conda", marks=pytest.mark.slow)], indirect=True)
def test_a_stalled_download_ends_with_exit_3_and_a_rerun_resumes(mirrored):
    indexes, file, build, run = mirrored
    indexes.stall(file)
    done = run()
    assert (done.returncode, "failed or stalled" in done.stderr) == (3, True), done.stderr
    assert "hunter2" not in done.stderr and build.tags() == []
    indexes.heal()
    again = run()
    assert again.returncode == 0, again.stderr
    assert any(line.startswith("cached") and "[tools" in line for line in again.stderr.splitlines())
    assert CELL in build.tags()
