import os
from pathlib import Path

import pytest

from imgbuild.engine.connect import Engine
from imgbuild.engine.endpoints import Endpoint
from imgbuild.engine.workspace import mount_point, with_folder
from imgbuild.errors import BadInput


def settings(folder, *security):
    info = {"SecurityOptions": security}
    return with_folder(Engine(Endpoint("unix:///e.sock", "a test"), {}, info), {"HostConfig": {}}, Path(folder))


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
    assert settings("/project")["HostConfig"]["GroupAdd"] == ["100", "44"]
    assert settings("/project", "name=userns")["HostConfig"]["UsernsMode"] == "host"
    assert settings("/project", "name=rootless")["User"] == "0:0"


def test_a_path_that_the_engine_cannot_take():
    with pytest.raises(BadInput, match="only UTF-8"):
        settings(os.fsdecode(b"/caf\xe9"))
