import os

from imgbuild.compat.host import HostGpu, HostGpus
from imgbuild.doctor.engine import engine_checks
from imgbuild.engine import gpus

H100 = HostGpus("535.104.05", (HostGpu("NVIDIA H100", "9.0"),))


def checks(host):
    return {check.name: check for check in engine_checks(host)}


def test_the_trial_build_works_and_leaves_nothing(engine):
    found = checks(HostGpus())
    assert [found[name].status for name in ("engine", "buildkit", "gpu-access")] == [
        "passed",
        "passed",
        "skipped",
    ]
    assert engine.api.images(all=True, filters={"label": "org.imgbuild.doctor"}) == []


def test_a_full_disk_and_a_gpu_without_the_toolkit(make_own_engine, monkeypatch):
    folder = make_own_engine(disk_mb=20).engine.info["DockerRootDir"]
    space = os.statvfs(folder)
    with open(f"{folder}/ballast", "wb") as ballast:
        os.posix_fallocate(ballast.fileno(), 0, space.f_bavail * space.f_frsize)
    monkeypatch.setattr(gpus, "DRIVER_FILES", (os.devnull,))
    monkeypatch.setattr(gpus, "_has_toolkit", lambda _: False)
    found = checks(H100)
    assert [found[name].status for name in ("buildkit", "gpu-access", "disk")] == ["failed"] * 3
    assert "nvidia-container-toolkit" in found["gpu-access"].cure
