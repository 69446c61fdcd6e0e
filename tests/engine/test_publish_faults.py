"""A registry that fails, under the real command line. A rerun has to work."""

import subprocess
import sys
import time

import pytest
from published import CELL
from registries import PASSWORD

from imgbuild.engine import images
from imgbuild.engine.transfer import Denied
from imgbuild.publish.pull import pull_cell
from imgbuild.publish.push import push_cell

pytest_plugins = ["registries", "published"]

LARGE = 20_000_000  # more than the sockets' buffers hold


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setenv("IMGBUILD_STALL_SECONDS", "2")


def fails(project, command):
    """The error, which has to come well before the engine's own retries would end."""
    started = time.monotonic()
    done = project.run(command, "--json", expect=3)
    assert time.monotonic() - started < 25
    assert done.stdout.strip() == "[]"
    assert PASSWORD not in done.stderr
    return done.stderr


def test_the_registry_dies_in_a_push(project, engine, own_registry, relay, monkeypatch):
    project.repository = relay.new_repository()
    project.build(noise=LARGE)
    relay.midway(own_registry.kill)
    assert f"cannot push {project.repository}" in fails(project, "push")
    assert relay.struck.is_set()
    own_registry.start()
    assert own_registry.tags(project.repository) == {}
    monkeypatch.delenv("IMGBUILD_STALL_SECONDS")
    digest = push_cell(engine, project.plan()).digest
    assert own_registry.tags(project.repository)[CELL] == digest


@pytest.mark.parametrize(("fault", "cause"), [("death", "broke off"), ("stall", "stalled"), ("damage", "damaged")])
def test_a_failed_pull_leaves_the_old_image_and_does_not_report_it(
    project, engine, own_registry, relay, monkeypatch, fault, cause
):
    project.repository = relay.new_repository()
    fresh, plan = project.build(noise=LARGE if fault == "death" else 2_000_000), project.plan()
    with monkeypatch.context() as patch:
        patch.delenv("IMGBUILD_STALL_SECONDS")
        push_cell(engine, plan)
    project.remove_images()
    stale = project.build()
    images.tag(engine, stale, plan.image)
    layer = own_registry.blobs()[-1]
    whole = layer.read_bytes()
    if fault == "damage":
        layer.write_bytes(whole[:1000] + bytes(1000) + whole[2000:])
    else:
        relay.midway(own_registry.kill if fault == "death" else relay.stall)

    assert cause in fails(project, "pull")
    assert images.find(engine, plan.image).id == stale.id

    layer.write_bytes(whole)
    if fault == "death":
        own_registry.start()
    monkeypatch.delenv("IMGBUILD_STALL_SECONDS")
    pull_cell(engine, plan)
    assert images.find(engine, plan.image).key == fresh.key


def test_a_wrong_password(project, engine, registry, docker_login):
    project.repository = registry.new_repository()
    project.build()
    docker_login(registry.host, "wrong-secret")
    error = fails(project, "push")
    assert "unauthorized" in error
    assert f"docker login {registry.host}" in error
    assert "wrong-secret" not in error
    with pytest.raises(Denied):
        pull_cell(engine, project.plan())
    docker_login(registry.host)
    assert push_cell(engine, project.plan()).status == "pushed"


def test_an_interrupted_push(project, own_registry, relay, monkeypatch):
    monkeypatch.delenv("IMGBUILD_STALL_SECONDS")
    repository = relay.new_repository()
    project.build(noise=2_000_000)
    relay.midway(relay.stall)
    command = [sys.executable, "-m", "imgbuild", "push", "--repository", repository]
    with subprocess.Popen(command, cwd=project.folder) as process:
        assert relay.struck.wait(30)
        process.terminate()  # handled as Ctrl-C is, which a shell's background job would ignore
        assert process.wait(10) == 130
    assert own_registry.tags(repository) == {}
