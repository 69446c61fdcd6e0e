import json

import pytest

from imgbuild.engine import gpus, podman
from imgbuild.engine.connect import Engine
from imgbuild.engine.endpoints import Endpoint
from imgbuild.engine.spec import RunSpec

RUNTIME = {"Runtimes": {"runc": {}, "nvidia": {}}}
ROOTLESS = {"SecurityOptions": ["name=seccomp,profile=builtin", "name=rootless"]}


@pytest.fixture
def engine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(gpus, "PODMAN_CDI_FOLDERS", [tmp_path])

    def make(info=(), *, driver=True, cdi=(), podman=False, host="unix:///engine.sock"):
        monkeypatch.setattr(gpus, "DRIVER_FILES", [tmp_path] if driver else [])
        (tmp_path / "damaged.yaml").write_text("kind: [")
        spec = {"kind": "nvidia.com/gpu", "devices": [{"name": name} for name in cdi]}
        (tmp_path / "nvidia.json").write_text(json.dumps(spec, indent="\t"))
        about = {"Components": [{"Name": "Podman Engine" if podman else "Engine"}]}
        return Engine(Endpoint(host, "a test"), about, {"CDISpecDirs": [tmp_path], **dict(info)})

    return make


@pytest.mark.parametrize(
    ("info", "machine", "kind", "reason"),
    [
        (RUNTIME, {}, "gpus", "--gpus"),
        (RUNTIME, {"cdi": ["all"]}, "gpus", "--gpus"),
        (RUNTIME | ROOTLESS, {"cdi": ["all"]}, "cdi", "gpu=all"),
        (RUNTIME, {"driver": False}, None, "no NVIDIA driver"),
        (RUNTIME, {"driver": False, "host": "ssh://gpu.invalid"}, "gpus", "--gpus"),
        (RUNTIME, {"podman": True}, None, "cdi generate"),
        ({}, {}, None, "Container Toolkit"),
        ({}, {"cdi": ["0", "1"]}, "cdi", "gpu=0, nvidia.com/gpu=1"),
        ({}, {"cdi": ["all"], "host": "ssh://gpu.invalid"}, None, "Container Toolkit"),
        ({"CDISpecDirs": []}, {"cdi": ["all"]}, None, "Container Toolkit"),
        ({"DiscoveredDevices": [{"ID": "nvidia.com/gpu=all"}]}, {"host": "ssh://gpu.invalid"}, "cdi", "all"),
    ],
)
def test_the_way_to_ask(engine, info, machine, kind, reason):
    access = gpus.gpu_access(engine(info, **machine))
    assert (access.kind, bool(access)) == (kind, kind is not None)
    assert reason in access.reason


def test_podman_is_asked_for_a_device(engine):
    found = engine(cdi=["0", "all"], podman=True)
    found.info["MemTotal"] = 8
    assert podman.podman_settings(found, RunSpec("a", ("b",), gpus=True))["devices"] == [{"path": "nvidia.com/gpu=all"}]
