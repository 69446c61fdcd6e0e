"""`imgbuild build` and `prune` on small images, with each fault caused for real."""

import json
import os
import signal
import time
import uuid
from pathlib import Path

import pytest
from engines import imgbuild, import_small_image, wait_until
from small_builds import CELL, SmallBuild, finish, read_until

from imgbuild.engine import images
from imgbuild.engine.containers import run_job


@pytest.fixture
def small(engine, small_image, tmp_path):
    made = []

    def make(*steps):
        first = f"RUN echo /imgbuild/{uuid.uuid4().hex} > /first"
        made.append(SmallBuild(engine, tmp_path, small_image, "\n".join(["FROM ${BASE}", first, *steps])))
        return made[-1]

    yield make
    for build in made:
        build.remove()


def on_own_engine(own, folder, *steps):
    base = import_small_image(own.engine)
    first = "RUN echo /imgbuild/first > /first"
    return SmallBuild(own.engine, folder, base, "\n".join(["FROM ${BASE}", first, *steps]))


def sleeping(seconds):
    """Whether a build's `sleep` runs on this machine."""
    wanted = f"sleep\0{seconds}\0".encode()
    for process in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if process.read_bytes() == wanted:
                return True
        except OSError:
            continue
    return False


def resume(build, old, new):
    """Reruns with the slow step made quick, and expects the step before it from the cache."""
    dockerfile = (build.folder / "context/Dockerfile").read_text()
    build.write({"Dockerfile": dockerfile.replace(old, new)})
    done = build.run("--no-test", "--ignore-disk")
    assert done.returncode == 0, done.stderr
    assert any(line.startswith("cached") and "echo" in line for line in done.stderr.splitlines()), done.stderr
    assert CELL in build.tags()


def test_an_untested_image_is_tagged_as_such_and_not_built_again(small):
    build = small()
    (first,) = json.loads(build.run("--no-test", "--json").stdout)
    assert (first["status"], first["tested"], first["image"]) == (
        "built",
        False,
        f"{build.repository}:{CELL}",
    )
    assert first["size_bytes"] == images.find(build.engine, first["image"]).size_bytes > 0
    inputs = images.find(build.engine, first["image"]).labels["org.imgbuild.inputs"]
    spelled_out = "cuda12.1-cudnn9-torch2.4.1-gcc11-py3.12"
    assert set(build.tags()) == {CELL, f"{CELL}-{inputs[:16]}", f"{CELL}-untested", spelled_out}
    assert json.loads(build.run("--no-test", "--json").stdout)[0]["status"] == "unchanged"
    assert json.loads(build.run("--no-test", "--json", "--no-cache").stdout)[0]["status"] == "built"


@pytest.mark.parametrize("tagged_before", [False, True])
def test_an_image_that_fails_its_smoke_test_has_no_tag(small, tagged_before):
    build = small()
    if tagged_before:
        build.run("--no-test")
    done = build.run("--json")
    assert (done.returncode, json.loads(done.stdout)[0]["status"]) == (1, "failed")
    assert "the smoke test failed" in done.stderr
    assert build.tags() == []


def test_a_failed_step_is_shown_with_its_last_lines_its_diagnosis_and_the_log(small):
    build = small("COPY fail /fail", "RUN sh /fail")
    fault = "/usr/bin/ld: cannot find -lcudart: No such file or directory"
    build.write({"fail": "".join(f"echo line {n}.\n" for n in range(100)) + f"echo '{fault}'; exit 7"})
    done = build.run("--json")
    assert done.returncode == 1
    assert "sh /fail failed" in done.stderr
    assert "| line 99." in done.stderr and "line 1." not in done.stderr
    assert "ld-cannot-find-cudart" in done.stderr
    assert "line 1." in Path(json.loads(done.stdout)[0]["log"]).read_text()
    assert build.tags() == []


def test_one_failed_cell_does_not_stop_the_rest(small):
    build = small("RUN test @CELL@ != cu121-torch230")
    cells = ("cu121-torch230", "cu121-torch241-gcc13", CELL, "cu124-torch251")
    done = build.run("--no-test", "--json", "--jobs", "2", cells=cells)
    assert [row["status"] for row in json.loads(done.stdout)] == ["failed", "failed", "built", "built"]
    assert done.returncode == 1
    assert "cannot work" in done.stderr
    shared = [images.find(build.engine, f"{build.repository}:{cell}").diff_ids[1] for cell in cells[2:]]
    assert shared[0] == shared[1]


def test_a_proxy_serves_the_build_and_stays_out_of_image_and_log(small):
    build = small('RUN test -n "$http_proxy" && echo "using $http_proxy"')
    done = build.run("--no-test", "--json", env={"http_proxy": "http://me:hunter2@127.0.0.1:9"})
    (outcome,) = json.loads(done.stdout)
    assert outcome["status"] == "built", done.stderr
    api, log = build.engine.api, Path(outcome["log"]).read_text()
    assert "using http://" in log
    assert "hunter2" not in f"{log}{done.stderr}{api.history(outcome['image'])}{api.inspect_image(outcome['image'])}"


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_build_stops_on_the_engine_too_and_resumes(small, tmp_path, number, code):
    seconds = 20 + number + os.getpid() % 1000 / 1000
    build, scratch = small(f"RUN sleep {seconds}"), tmp_path / "scratch"
    scratch.mkdir()
    process = build.start("--no-test", env={"TMPDIR": str(scratch)})
    wait_until(lambda: sleeping(seconds))
    process.send_signal(number)
    assert finish(process, timeout=25).returncode == code
    # Podman lets the running step end by itself.
    wait_until(lambda: not sleeping(seconds), 45 if build.engine.podman else 10)
    assert build.tags() == []
    assert number == signal.SIGKILL or list(scratch.iterdir()) == []
    resume(build, f"sleep {seconds}", "true")


def test_two_at_once_build_the_cell_once(small):
    build = small("RUN sleep 3")
    first = build.start("--no-test", "--json")
    read_until(first, "sleep 3")
    second = finish(build.start("--no-test", "--json"))
    assert json.loads(finish(first).stdout)[0]["status"] == "built"
    assert json.loads(second.stdout)[0]["status"] == "unchanged"
    assert "waiting for another imgbuild" in second.stderr


def test_ctrl_c_ends_the_wait_for_another_imgbuild(small):
    build = small("RUN sleep 30")
    first = build.start("--no-test")
    read_until(first, "sleep 30")
    second = build.start("--no-test")
    read_until(second, "waiting for another")
    refused = imgbuild("prune", "--dry-run")
    assert (refused.returncode, "is building" in refused.stderr) == (1, True)
    for process, seconds in ((second, 5), (first, 25)):
        process.send_signal(signal.SIGINT)
        assert finish(process, seconds).returncode == 130


def test_an_image_built_on_top_of_a_cell_is_not_taken_for_it(small, engine):
    build = small()
    build.run("--no-test")
    container = engine.api.create_container(f"{build.repository}:{CELL}", "true")
    on_top = engine.api.commit(container, f"{build.repository}-app", CELL, changes="ENV MINE=1")["Id"]
    engine.api.remove_container(container)
    build.remove()
    try:
        assert json.loads(build.run("--no-test", "--json").stdout)[0]["status"] == "built"
        assert "MINE=1" not in images.find(engine, f"{build.repository}:{CELL}").env
    finally:
        images.remove(engine, on_top)


def test_run_passes_variables_on_and_warns_of_an_image_that_failed(small):
    build = small()
    build.run("--no-test")
    assert build.run(command="test").returncode == 1
    words = ["--env", "A=b c", "--env", "KEPT", "--", "sh", "-c", 'echo "$A,$KEPT,$CUDA_VISIBLE_DEVICES,$OTHER"']
    done = build.run(*words, command="run", env={"KEPT": "1", "CUDA_VISIBLE_DEVICES": "2", "OTHER": "3"})
    assert (done.stdout, "failed its last smoke test" in done.stderr) == ("b c,1,2,\n", True)


def test_a_killed_engine_is_exit_3_and_the_build_resumes(own_engine, tmp_path):
    build = on_own_engine(own_engine, tmp_path, "RUN sleep 4.25")
    process = build.start("--no-test")
    wait_until(lambda: sleeping(4.25))
    own_engine.kill()
    started = time.monotonic()
    done = finish(process)
    assert (done.returncode, "engine" in done.stderr) == (3, True), done.stderr
    assert time.monotonic() - started < 20
    wait_until(lambda: not sleeping(4.25))
    build.engine = own_engine.start()
    assert build.tags() == [] and build.engine.api.containers(all=True) == []
    resume(build, "sleep 4.25", "true")


def test_a_full_disk_is_told_before_the_build_and_during_it(make_own_engine, tmp_path):
    fill = "dd if=/dev/zero of=/large bs=1M count=200"
    build = on_own_engine(make_own_engine(disk_mb=64), tmp_path, f"RUN {fill}")
    before = build.run("--no-test")
    assert (before.returncode, "too little disk space" in before.stderr) == (1, True)
    assert "dd if" not in before.stderr
    during = build.run("--no-test", "--ignore-disk")
    assert (during.returncode, "disk is full" in during.stderr) == (1, True), during.stderr
    assert build.tags() == [] and build.engine.api.containers(all=True) == []
    resume(build, fill, "true")


def test_a_layer_that_cells_built_side_by_side_share_is_freed_with_them(make_own_engine, tmp_path):
    own = make_own_engine(disk_mb=1500)
    build = on_own_engine(own, tmp_path, "RUN head -c 500000000 /dev/zero > /shared", "RUN echo @CELL@ > /own")
    before = own.engine.free_bytes()
    done = build.run("--no-test", "--ignore-disk", "--jobs", "2", cells=(CELL, "cu124-torch251"))
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("s  exporting to image") >= 2 and before - own.engine.free_bytes() > 500e6
    build.remove()
    own.engine.api.prune_builds(all=True)
    wait_until(lambda: before - own.engine.free_bytes() < 100e6)


def test_no_cache_makes_new_layers_for_cells_side_by_side(small):
    build, cells = small("RUN cat /proc/sys/kernel/random/uuid > /@CELL@"), (CELL, "cu124-torch251")

    def made(*options):
        assert build.run("--no-test", "--jobs", "2", *options, cells=cells).returncode == 0
        return {images.read_file(build.engine, f"{build.repository}:{cell}", f"/{cell}") for cell in cells}

    assert len(made() | made("--no-cache") | made("--no-cache")) == 6


def test_prune_removes_what_is_stale_and_nothing_of_anyone_else(own_engine, tmp_path):
    engine = own_engine.engine
    build = on_own_engine(own_engine, tmp_path, "RUN echo 1 > /version")

    def version(number, *more):
        build.write({"Dockerfile": "\n".join(["FROM ${BASE}", f"RUN echo /imgbuild/{number} > /version", *more])})
        build.run("--no-test")
        return images.find(engine, f"{build.repository}:{CELL}")

    stale, adopted, current = version(1), version(2), version(3)
    images.tag(engine, adopted, "mine:kept")
    version(4, "RUN false")
    foreign = SmallBuild(engine, tmp_path / "foreign", build.base, "FROM ${BASE}\nRUN echo foreign > /x\nRUN false")
    foreign.run("--no-test")
    on_top = engine.api.commit(
        container := engine.api.create_container(f"{build.repository}:{CELL}", "true"), changes="ENV MINE=1"
    )
    engine.api.remove_container(container)

    assert len(json.loads(imgbuild("prune", "--dry-run", "--json").stdout)["images"]) == 1
    assert images.find(engine, stale.id)
    assert imgbuild("prune").returncode == 0
    assert not images.find(engine, stale.id)
    assert all(images.find(engine, kept) for kept in (adopted.id, current.id, on_top["Id"], build.base))
    cached = str([record["Description"] for record in engine.api.df()["BuildCache"]])
    assert "echo foreign" in cached and "/imgbuild/4" not in cached


@pytest.mark.parametrize("changed", ["mounted/file", "copied/file"])
def test_a_step_runs_again_when_what_it_mounts_changes(engine, small_image, tmp_path, changed):
    dockerfile = f"""FROM ${{BASE}} AS side
COPY copied /imgbuild/copied
FROM ${{BASE}}
RUN --mount=type=bind,source=mounted,target=/mounted \\
    --mount=type=bind,from=side,source=/imgbuild/copied,target=/copied \\
    echo /imgbuild/{uuid.uuid4().hex} \\
    # A comment, as in the templates.
 && cat /{changed} > /seen"""
    build = SmallBuild(engine, tmp_path, small_image, dockerfile, {"mounted/file": "old", "copied/file": "old"})
    try:
        for text in ("old", "new"):
            build.write({changed: text})
            done = build.run("--no-test", "--ignore-disk")
            assert done.returncode == 0, done.stderr
            assert run_job(engine, f"{build.repository}:{CELL}", ["cat", "/seen"]).stdout == text
    finally:
        build.remove()
