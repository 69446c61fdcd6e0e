"""The engine, its builder, its way to the GPUs and its disk."""

import shutil
import threading
import uuid

from imgbuild.compat.host import HostGpus
from imgbuild.doctor.checks import HostCheck
from imgbuild.engine import buildkit, images
from imgbuild.engine.archives import packed
from imgbuild.engine.connect import Engine, connect
from imgbuild.engine.gpus import gpu_access
from imgbuild.errors import ImgbuildError
from imgbuild.files import data_dir

# A torch cell's image is about 6 GB, and its build needs room for the wheels beside it.
LEAST_GB, AMPLE_GB = 10, 25


def engine_checks(host: HostGpus) -> list[HostCheck]:
    try:
        engine = connect()
    except ImgbuildError as error:
        folder = next(folder for folder in (data_dir(), *data_dir().parents) if folder.exists())
        return [
            HostCheck("engine", "failed", error.message, "; ".join(error.hints) or "correct DOCKER_HOST"),
            HostCheck("buildkit", "skipped", "no engine answers"),
            HostCheck("gpu-access", "skipped", "no engine answers"),
            disk_check(shutil.disk_usage(folder).free, f"in {folder}"),
        ]
    return [
        _engine(engine),
        _builder(engine),
        _gpu_access(engine, host),
        disk_check(engine.free_bytes(), "for the engine's images"),
    ]


def disk_check(free: int | None, where: str) -> HostCheck:
    if free is None:
        return HostCheck("disk", "skipped", "the engine's disk cannot be seen from here")
    detail = f"{free / 1e9:.1f} GB free {where}"
    if free >= AMPLE_GB * 1e9:
        return HostCheck("disk", "passed", detail)
    cure = f"free at least {LEAST_GB} GB for one cell, {AMPLE_GB} for a few: `imgbuild prune` is a start"
    return HostCheck("disk", "failed" if free < LEAST_GB * 1e9 else "warning", detail, cure)


def _engine(engine: Engine) -> HostCheck:
    detail = f"{engine.product} {engine.version} ({engine.endpoint.source})"
    if not engine.local:
        cure = "run `imgbuild doctor` there too: the driver, GPUs and cells below are this machine's"
        return HostCheck("engine", "warning", f"{detail}, reached over the network", cure)
    return HostCheck("engine", "passed", detail)


def _builder(engine: Engine) -> HostCheck:
    """Builds an empty image the way that `build` does, since a version number does not say that it works."""
    dockerfile = f"FROM scratch\nLABEL org.imgbuild.doctor={uuid.uuid4().hex}\n".encode()
    try:
        with packed({"Dockerfile": dockerfile}) as context:
            image = buildkit.build(engine, buildkit.BuildJob(context), lambda _: None, threading.Event())
        images.remove(engine, image)
    except ImgbuildError as error:
        cure = "; ".join(error.hints) or "use Docker 20.10 or newer, and see the engine's own log"
        return HostCheck("buildkit", "failed", f"a trial build failed: {error.message}", cure)
    builder = "Buildah, which Podman has in BuildKit's place," if engine.podman else "BuildKit"
    return HostCheck("buildkit", "passed", f"{builder} built an empty image")


def _gpu_access(engine: Engine, host: HostGpus) -> HostCheck:
    access = gpu_access(engine)
    if engine.local and not host.gpus:
        return HostCheck("gpu-access", "skipped", "there is no GPU to give to a container")
    if access:
        return HostCheck("gpu-access", "passed", f"the engine offers GPUs {access.reason}")
    cure = (
        "install nvidia-container-toolkit; then run `sudo nvidia-ctk runtime configure` and restart Docker, "
        "or `sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml`"
    )
    return HostCheck("gpu-access", "failed", f"containers get no GPU: {access.reason.partition(':')[0]}", cure)
