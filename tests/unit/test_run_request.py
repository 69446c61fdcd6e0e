import os
from dataclasses import fields, replace
from pathlib import Path

import pytest
from engines import imgbuild

from imgbuild.engine.connect import PRIVATE_LABEL, Engine
from imgbuild.engine.endpoints import Endpoint
from imgbuild.engine.podman import podman_settings
from imgbuild.engine.spec import Bind, Port, RunSpec, docker_settings
from imgbuild.errors import BadInput
from imgbuild.run.request import mount_point, request


def engine(*security):
    info = {"SecurityOptions": security, "MemTotal": 8, "Labels": [PRIVATE_LABEL]}
    return Engine(Endpoint("unix:///e.sock", "a test"), {}, info)


def settings(folder, *security):
    return docker_settings(engine(*security), request(engine(*security), "image", ["true"], Path(folder), {}))


@pytest.mark.parametrize("folder", ["/", "/opt", "/usr/local", "/etc/ssh", "/opt/python/lib"])
def test_a_folder_never_hides_the_images_own(folder):
    assert mount_point(Path(folder)) == "/workspace"


@pytest.mark.parametrize("folder", ["/home/me", "/opt/project", "/usr/local/src/x", "/library"])
def test_any_other_keeps_its_path(folder):
    assert mount_point(Path(folder)) == folder


def test_the_user_is_the_caller_as_the_engine_sees_it(monkeypatch):
    for name, value in {"getuid": 1001, "getgid": 100, "getgroups": [100, 44]}.items():
        monkeypatch.setattr(os, name, lambda value=value: value)
    assert settings("/project")["User"] == "1001:100"
    assert settings("/project")["HostConfig"]["GroupAdd"] == ("100", "44")
    assert settings("/project", "name=userns")["HostConfig"]["UsernsMode"] == "host"
    assert settings("/project", "name=rootless")["User"] == "0:0"


def test_a_path_that_the_engine_cannot_take():
    with pytest.raises(BadInput, match="only UTF-8"):
        settings(os.fsdecode(b"/caf\xe9"))


@pytest.mark.parametrize("settings", [docker_settings, podman_settings])
def test_no_engine_drops_a_part_of_the_request(settings):
    plain = RunSpec("image", ("true",), mounts=(Bind("/a", "/b"),))
    changes = {
        **dict.fromkeys(("image", "user", "workdir"), "other"),
        **dict.fromkeys(("command", "groups"), ("other",)),
        **dict.fromkeys(("network", "stdin", "tty", "init"), True),
        "env": {"A": "1"},
        "mounts": (Bind("/a", "/b", read_only=True),),
        "ports": (Port("127.0.0.1", 1, 2),),
    }
    assert {*changes, "gpus"} == {field.name for field in fields(RunSpec)}
    for name, value in changes.items():
        assert settings(engine(), replace(plain, **{name: value})) != settings(engine(), plain), name


def test_dockers_mount_flag_gets_a_hint_of_its_own():
    done = imgbuild("run", "--mount", "type=bind,source=/data")
    assert (done.returncode, "run has no --mount" in done.stderr, "-v SRC" in done.stderr) == (2, True, True)
