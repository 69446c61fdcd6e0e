"""A real Python examines real files. torch, nvcc and gcc are stand-ins."""

import os
import sys
import venv

import pytest
from standins import printing, program

from imgbuild.compat.host import HostGpu, HostGpus
from imgbuild.doctor import interpreter, toolchain
from imgbuild.doctor.examine import environment_checks
from imgbuild.errors import BadInput

H100 = HostGpus("535.104.05", (HostGpu("NVIDIA H100", "9.0"),))
TORCH = """
class cuda:
    is_available = staticmethod(lambda: {available})
    get_arch_list = staticmethod(lambda: {archs!r})
"""


class Environment:
    """Healthy, until a test damages it."""

    def __init__(self, root):
        self.root, self.home, self.bin = root, root / "cuda", root / "env" / "bin"
        venv.create(root / "env", symlinks=True)
        self.packages = root / "env/lib/python{}.{}/site-packages".format(*sys.version_info)
        self.cudart = self.write(self.packages / "nvidia/cuda_runtime/lib/libcudart.so.12", "12.1.105")
        self.write(self.home / "include/cuda_runtime.h", "")
        (self.home / "lib64").mkdir()
        (self.home / "lib64/libcudart.so").symlink_to(self.cudart)
        self.torch()
        self.nvcc("12.1")
        self.gcc("11.4.0")

    def write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def torch(self, version="2.4.1+cu121", cuda="12.1", available=True, archs=("sm_80", "sm_90"), first=""):
        self.write(self.packages / "torch/version.py", f"__version__ = {version!r}\ncuda = {cuda!r}\n")
        self.write(self.packages / "torch/__init__.py", first + TORCH.format(available=available, archs=archs))

    def nvcc(self, version, folder=None):
        printing((folder or self.home / "bin") / "nvcc", f"Cuda compilation tools, release {version}, V1")

    def gcc(self, version, names=("gcc", "c++")):
        for name in names:
            printing(self.bin / name, version)

    def checks(self, host=H100):
        return {check.name: check for check in environment_checks(None, host)}

    def only_problem(self, name, status="failed", host=H100):
        found = [check for check in self.checks(host).values() if check.status in ("failed", "warning")]
        assert [(check.name, check.status) for check in found] == [(name, status)]
        return f"{found[0].detail} | {found[0].cure}"


@pytest.fixture
def env(tmp_path, monkeypatch):
    made = Environment(tmp_path.resolve())
    for name in ("CC", "CXX", "CUDA_PATH", "CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(made.bin))
    monkeypatch.setenv("CUDA_HOME", str(made.home))
    monkeypatch.setattr(toolchain, "USUAL_HOME", tmp_path / "absent")
    return made


def test_a_healthy_environment_is_the_one_on_path(env):
    checks = env.checks()
    assert {check.status for check in checks.values()} == {"passed"}
    assert str(env.bin / "python") in checks["python"].detail


def test_nothing_to_examine_is_not_a_pass(env, monkeypatch):
    monkeypatch.setenv("PATH", str(env.root / "empty"))
    monkeypatch.delenv("CUDA_HOME")
    assert {check.status for check in env.checks().values()} == {"skipped"}


def test_the_current_folder_is_not_imported(env, monkeypatch):
    monkeypatch.chdir(env.write(env.root / "project/json.py", "raise SystemExit(1)").parent)
    assert env.checks()["torch"].status == "passed"


def test_another_python(env):
    with pytest.raises(BadInput, match="--python"):
        interpreter.inspect(str(env.root / "nowhere"))
    broken = program(env.root / "broken", "echo 'pyenv: version 3.5 is not installed' >&2; exit 1")
    check = interpreter.python_check(interpreter.inspect(str(broken)))
    assert (check.status, "pyenv: version" in check.detail) == ("failed", True)


@pytest.mark.parametrize(
    ("torch", "words"),
    [
        ({"first": "raise ImportError('libtorch_cpu.so: undefined symbol: iJIT_NotifyEvent')"}, "mkl<2024.1"),
        (
            {"first": "import warnings; warnings.warn('Failed to initialize NumPy: _ARRAY_API not found')"},
            "numpy<2",
        ),
        ({"first": "import os; os.kill(os.getpid(), 9)"}, "signal 9"),
        ({"version": "2.4.1+cpu", "cuda": None}, "without CUDA"),
        ({"available": False}, "sees no GPU"),
        ({"archs": ["sm_70", "sm_86"]}, "no code for NVIDIA H100"),
    ],
)
def test_a_bad_torch(env, torch, words):
    env.torch(**torch)
    assert words in env.only_problem("torch")


def test_ptx_serves_a_newer_gpu(env):
    env.torch(archs=["sm_86", "compute_86"])
    assert env.checks()["torch"].status == "passed"


def test_a_torch_that_hangs(env):
    env.torch(first="import time; time.sleep(600)")
    # On a busy machine, Python may not get as far as the import within a short limit.
    tries = (interpreter.inspect(None, timeout=seconds) for seconds in (1, 5, 25, 125))
    check = interpreter.torch_check(next(found for found in tries if found.torch_folder), H100)
    assert (check.status, "no answer in" in check.detail) == ("failed", True)


@pytest.mark.parametrize(("nvcc", "status"), [("11.8", "failed"), ("12.4", "warning")])
def test_nvcc_against_torch(env, nvcc, status):
    env.nvcc(nvcc)
    assert "toolkit of CUDA 12.1" in env.only_problem("nvcc", status)


def test_no_toolkit(env, monkeypatch):
    monkeypatch.delenv("CUDA_HOME")
    assert "toolkit of CUDA 12.1" in env.only_problem("cuda-home")


def test_the_toolkit_is_found_by_its_nvcc(env, monkeypatch):
    monkeypatch.delenv("CUDA_HOME")
    monkeypatch.setenv("PATH", f"{env.bin}:{env.home}/bin")
    assert env.checks()["cuda-home"].status == "passed"


def test_cuda_home_with_a_stray_colon(env, monkeypatch):
    monkeypatch.setenv("CUDA_HOME", f":{env.home}")
    assert "no working bin/nvcc" in env.only_problem("cuda-home")


def test_condas_headers(env):
    (env.home / "targets/x86_64-linux").mkdir(parents=True)
    (env.home / "include").rename(env.home / "targets/x86_64-linux/include")
    assert "targets/x86_64-linux/include to CPATH" in env.only_problem("cuda-home")


def test_another_nvcc_first_on_path(env):
    env.nvcc("11.5", env.bin)
    assert "is 11.5" in env.only_problem("cuda-home", "warning")


@pytest.mark.parametrize(
    ("gcc", "torch", "words"),
    [("14.2.0", "2.4.1", "gcc-12"), ("12.2.0", "2.1.2", "cast.h"), ("7.5.0", "2.4.1", "or newer")],
)
def test_a_bad_gcc(env, gcc, torch, words):
    env.gcc(gcc)
    env.torch(version=torch)
    assert words in env.only_problem("gcc")


def test_cc_and_cxx_count(env, monkeypatch):
    env.gcc("12.2.0", ["gcc-12"])
    monkeypatch.setenv("CC", "gcc-12 -pthread")
    assert "one version" in env.only_problem("gcc", "warning")
    monkeypatch.setenv("CXX", "absent++")
    assert "absent++ is not a working gcc" in env.only_problem("gcc")


def test_a_dangling_link(env):
    (env.root / "env/lib/libcublas.so").symlink_to("libcublas.so.12.1.0.26")
    assert "libcublas.so -> libcublas.so.12.1.0.26" in env.only_problem("links")


def test_the_stub_on_the_loaders_path(env, monkeypatch):
    stub = env.write(env.home / "lib64/stubs/libcuda.so", "stub")
    stub.with_name("libcuda.so.1").symlink_to(stub)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(stub.parent))
    assert "to LIBRARY_PATH" in env.only_problem("links")


def test_a_second_copy_is_a_failure_only_where_it_gets_loaded(env, monkeypatch):
    env.write(env.home / "lib64/libcudart.so.12", "12.1.55")
    assert "doubled" in env.only_problem("copies", "warning")
    monkeypatch.setenv("LD_LIBRARY_PATH", f":{env.home}/lib64")
    assert f"take {env.home}/lib64 off" in env.only_problem("copies")
    monkeypatch.setenv("LD_LIBRARY_PATH", os.pathsep.join([str(env.cudart.parent), f"{env.home}/lib64"]))
    assert "doubled" in env.only_problem("copies", "warning")


def test_two_patch_levels_in_one_folder(env):
    env.write(env.cudart.with_name("libcudart.so.12.1.105"), "12.1.105")
    assert env.checks()["copies"].status == "passed"  # a wheel's copy in place of a link
    env.write(env.cudart.with_name("libcudart.so.12.1.55"), "12.1.55")
    assert "two releases" in env.only_problem("copies")
