"""The requests are real and the GPUs made up: a CDI spec that sets a variable, a hook that takes notes."""

import json
import os
import shutil

import pytest
from engines import import_small_image

from imgbuild.engine import gpus
from imgbuild.engine.containers import run_job
from imgbuild.engine.private import find_dockerd, major_version
from imgbuild.errors import Failed

SPEC = {
    "cdiVersion": "0.5.0",
    "kind": "nvidia.com/gpu",
    "devices": [{"name": "all", "containerEdits": {"env": ["MADE_UP_GPU=present"]}}],
}
SHOW = ["sh", "-c", 'echo "$MADE_UP_GPU,$NVIDIA_VISIBLE_DEVICES"']


def test_asking_where_there_are_none_is_an_error(own_engine, monkeypatch):
    monkeypatch.setattr(gpus, "DRIVER_FILES", ())
    monkeypatch.setitem(own_engine.engine.info, "CDISpecDirs", [])
    monkeypatch.setitem(own_engine.engine.info, "DiscoveredDevices", [])
    with pytest.raises(Failed, match="no NVIDIA driver"):
        run_job(own_engine.engine, "any", SHOW, gpus=True)


def test_cdi(make_own_engine, tmp_path, monkeypatch):
    monkeypatch.setattr(gpus, "DRIVER_FILES", ())
    own = make_own_engine(start=False)
    if (version := major_version(find_dockerd())) < 25:
        pytest.skip(f"NOT TESTED: Docker {version} has no CDI; scripts/other-engines runs this test")
    (tmp_path / "nvidia.json").write_text(json.dumps(SPEC))
    config = {"features": {"cdi": True}, "cdi-spec-dirs": [str(tmp_path)]}
    (own.private.folder / "daemon.json").write_text(json.dumps(config))
    engine = own.start()
    image = import_small_image(engine)
    assert gpus.gpu_access(engine).kind == "cdi"
    assert run_job(engine, image, SHOW, gpus=True).stdout == "present,void\n"
    assert run_job(engine, image, SHOW).stdout == ",void\n"


def test_a_gpus_request_reaches_nvidias_hook(make_own_engine, tmp_path, monkeypatch):
    own = make_own_engine(start=False)
    real, notes = find_dockerd(), tmp_path / "notes"
    for program in ("dockerd", "containerd", "containerd-shim-runc-v2"):
        if found := shutil.which(program, path=real.parent):
            (tmp_path / program).symlink_to(found)
    hook = tmp_path / "nvidia-container-runtime-hook"
    hook.write_text(f"#!/bin/sh\necho called >> '{notes}'\n")
    hook.chmod(0o755)
    monkeypatch.setenv("IMGBUILD_DOCKERD", str(tmp_path / "dockerd"))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(gpus, "DRIVER_FILES", (str(hook),))
    engine = own.start()
    image = import_small_image(engine)
    assert gpus.gpu_access(engine).kind == "gpus"
    assert run_job(engine, image, SHOW).stdout == ",void\n"
    assert not notes.exists()
    assert run_job(engine, image, SHOW, gpus=True).stdout == ",all\n"
    assert notes.read_text() == "called\n"
