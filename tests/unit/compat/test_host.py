import shutil

import pytest
from standins import printing, program

from imgbuild.compat import host
from imgbuild.compat.host import NOT_INSTALLED, HostGpus, host_gpus

SLEEP = shutil.which("sleep")


@pytest.fixture
def smi(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(host, "_WSL_FOLDER", str(tmp_path / "wsl"))
    return tmp_path / "nvidia-smi"


def test_not_installed(smi):
    assert host_gpus() == HostGpus(problem=NOT_INSTALLED)


def test_two_gpus(smi):
    printing(smi, "NVIDIA H100 80GB HBM3, 535.104.05, 9.0\r\nNVIDIA Future, 535.104.05, 13.0")
    assert host_gpus() == HostGpus("535.104.05", (("NVIDIA H100 80GB HBM3", "9.0"), ("NVIDIA Future", "13.0")))


def test_wsl_keeps_it_off_path(smi):
    printing(smi.parent / "wsl" / "nvidia-smi", "NVIDIA GeForce RTX 4090, 560.94, 8.9")
    assert host_gpus().driver == "560.94"


def test_an_old_driver_names_no_architecture(smi):
    refusal = "echo 'Field \"compute_cap\" is not a valid field to query.'; exit 2"
    rows = "echo 'Tesla V100-SXM2-32GB, 470.82.01'; echo 'Mystery, 470.82.01'"
    program(smi, f'case "$1" in *compute_cap*) {refusal};; *) {rows};; esac')
    found = host_gpus()
    assert (found.driver, found.gpus) == ("470.82.01", (("Tesla V100-SXM2-32GB", "7.0"),))
    assert "Mystery" in found.problem


def test_an_architecture_that_is_not_available(smi):
    printing(smi, "NVIDIA A100-SXM4-40GB, 535.54.03, [N/A]")
    assert host_gpus().gpus == (("NVIDIA A100-SXM4-40GB", "8.0"),)


@pytest.mark.parametrize("text", ["Failed to initialize NVML: Driver/library version mismatch", ""])
def test_a_broken_driver(smi, text):
    printing(smi, text, status=18)
    assert host_gpus() == HostGpus(problem=f"nvidia-smi: {text or 'no GPU is listed'}")


def test_a_hang(smi):
    program(smi, f"exec {SLEEP} 30")
    assert host_gpus(timeout=0.2).problem == "nvidia-smi gave no answer in 0.2 s"
