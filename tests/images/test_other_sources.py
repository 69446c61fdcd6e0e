"""PyTorch's own index and nvidia/cuda bases, with stand-ins for both on loopback."""

import os
import subprocess
import threading

import pytest
from engines import cannot_run
from indexes import Indexes
from workspaces import checks

from imgbuild.cell import DEFAULT_BASE
from imgbuild.engine import buildkit, images, transfer
from imgbuild.engine.archives import packed
from imgbuild.engine.base import ensure_base

pytest_plugins = ["registries"]
pytestmark = pytest.mark.slow

VERSIONS = "import torch, torchvision, torchaudio; print(torch.__version__, torchvision.__version__)"


@pytest.fixture
def torch_index(engine, monkeypatch):
    if engine.network_mode != "host":
        cannot_run("builds on this engine cannot reach the host's loopback")
    with Indexes() as indexes:
        monkeypatch.setenv("IMGBUILD_TORCH_INDEX", indexes.env["IMGBUILD_TORCH_INDEX"])
        yield indexes


def test_a_variant_from_pytorchs_index_gets_one_copy_of_the_libraries_that_it_bundles(project, torch_index):
    files = {
        "torch/__init__.py": "__version__ = '2.0.1+cu118'",
        "torch/lib/libcudart-d0da41ae.so.11.0": "bundled",
    }
    torch_index.wheel("torch", "2.0.1+cu118", files=files)
    torch_index.wheel("torchvision", "0.15.2+cu118", ["torch==2.0.1"])
    torch_index.wheel("torchaudio", "2.0.2+cu118", ["torch==2.0.1"])
    project.matrix(cuda="11.8", torch="2.0.1")
    assert project.build("--no-test")["cell"] == "cu118-torch201"
    assert project.python(VERSIONS) == "2.0.1+cu118 0.15.2+cu118"
    script = "nvcc --version; grep 'define CUDNN_MAJOR' $CUDA_HOME/include/cudnn_version.h"
    script += "; realpath /opt/python/lib/python3.11/site-packages/torch/lib/libcudart*"
    said = project.imgbuild("run", "--", "sh", "-c", script).stdout
    assert all(part in said for part in ("release 11.8", "CUDNN_MAJOR 8", "/usr/local/cuda/lib64/libcudart.so.11.0"))


def test_a_cell_that_only_an_nvidia_base_serves_pulls_it_and_adds_no_toolkit(
    project,
    torch_index,
    own_registry,
    tmp_path,
):
    """Debian 11 has the glibc and gcc of Ubuntu 20.04. No nvcc 11.3 is to be had, so it has none."""
    engine, tar = project.engine, tmp_path / "base.tar"
    subprocess.run(
        [
            "mmdebstrap",
            "--quiet",
            "--variant=apt",
            "--aptopt=Acquire::Check-Valid-Until false",
            "bullseye",
            tar,
        ],
        check=True,
    )
    base = f"{own_registry.host}/nvidia/cuda:11.3.1-cudnn8-devel-ubuntu20.04"
    settings = ["ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", 'ENTRYPOINT ["echo", "banner"]']
    images.import_tar(engine, tar, base, settings)
    transfer.push(engine, base)
    images.remove(engine, base)
    for name, version in (("torch", "1.11.0"), ("torchvision", "0.12.0"), ("torchaudio", "0.11.0")):
        torch_index.wheel(name, f"{version}+cu113")
    project.matrix(cuda="11.3", torch="1.11.0", base=base)
    try:
        outcome = project.build("--no-test", "--pull", "missing")
        assert (outcome["cell"], "pulling the base" in outcome["progress"]) == ("cu113-torch1110", True)
        assert project.python(VERSIONS) == "1.11.0+cu113 0.12.0+cu113"
        project.imgbuild("run", "--", "test", "-e", "/usr/local/cuda", expect=1)
    finally:
        images.untag(engine, base)


def test_the_toolkit_of_an_nvidia_base_compiles_torch_extensions(project, cell_image):
    """The base holds a real CUDA 12.1 and cuDNN 9, where NVIDIA's has them."""
    engine, base = project.engine, f"localhost/{os.getpid()}/nvidia/cuda:12.1.1-cudnn9-devel-ubuntu22.04"
    dockerfile = f"""
        FROM {ensure_base(engine, DEFAULT_BASE, "never", print)}
        COPY --from={cell_image} /usr/local/cuda /usr/local/cuda-12.1
        RUN ln -s cuda-12.1 /usr/local/cuda && echo /usr/local/cuda/lib64 > /etc/ld.so.conf.d/cuda.conf && ldconfig
    """
    with packed({"Dockerfile": dockerfile.encode()}) as context:
        images.tag(
            engine,
            buildkit.build(engine, buildkit.BuildJob(context), lambda event: None, threading.Event()),
            base,
        )
    project.matrix(cuda="12.1", torch="2.4.1", archs=["8.6"], base=base)
    try:
        found = checks(project.build()["progress"])
    finally:
        images.untag(engine, base)
    assert [found[name] for name in ("torch-extension", "one-copy", "no-libcuda")] == [
        "passed",
        "skipped",
        "skipped",
    ]
