"""cu121-torch241, really built, as its users meet it."""

import json
import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from indexes import make_wheel
from workspaces import ROOT

from imgbuild.engine import images
from imgbuild.engine.containers import run_job
from imgbuild.lock.mirrors import find_mirrors
from imgbuild.settings import Settings
from imgbuild.smoke import store

pytestmark = pytest.mark.usefixtures("built")


def test_the_image_passed_and_claims_no_gpu_that_it_did_not_see(engine, built, cell):
    image = images.find(engine, built["image"])
    report = store.latest(image.key, cell)
    assert built["tested"] and report.passed and built["size_bytes"] <= 6.4e9
    assert {check.status for check in report.checks if not check.needs_gpu} == {"passed"}
    assert report.gpu_verified == (report.gpu is not None)
    assert "imgbuild-test:cuda12.1-cudnn9-torch2.4.1-gcc11-py3.12" in image.tags


def test_the_hosts_mirrors_and_certificates_are_not_in_the_image(engine, cell_image):
    host = urlsplit(find_mirrors(Settings()).conda_channel).hostname
    script = (
        'grep -rlF "$0" /etc /opt/python/conda-meta /root /home /tmp; find / -xdev -name ca.pem -o -name uv -type f'
    )
    assert run_job(engine, cell_image, ["sh", "-c", script, host], user="0").stdout == ""
    assert host not in f"{engine.api.history(cell_image)}{engine.api.inspect_image(cell_image)}"


def test_a_training_script_compiles_no_module(engine, cell_image):
    """An ordinary user cannot store bytecode, and would wait for it in every new container."""
    script = (
        "import sys; compiled = []\n"
        "sys.addaudithook(lambda event, arguments: event == 'compile' and compiled.append(str(arguments[1])))\n"
        "import curses, torch, torchaudio, torchvision\n"
        "model = torch.nn.Linear(2, 2); model(torch.ones(2)).sum().backward()\n"
        "torch.optim.AdamW(model.parameters()).step()\n"
        "open('/tmp/fresh.py', 'w').close(); sys.path.append('/tmp'); import fresh\n"
        "print(*(name for name in compiled if name.endswith('.py')))"
    )
    done = run_job(engine, cell_image, ["python", "-c", script], user="54321")
    assert done.stdout.split() == ["/tmp/fresh.py"], done.stderr


def test_no_download_or_test_program_is_left(engine, cell_image):
    script = "ls -A /tmp; ls /opt/python/lib/python3.12/site-packages/torch | grep -x -e test -e nn"
    assert run_job(engine, cell_image, ["sh", "-c", script], user="0").stdout.split() == ["nn"]


def test_the_build_tools_run_in_pips_isolated_builds(engine, cell_image):
    """There, a command that is a Python script cannot import its own package."""
    backend = (
        "import os; raise SystemExit(f'status {os.system(\"cmake --version && ctest --version && ninja --version\")}')"
    )
    files = {
        "/project/pyproject.toml": b'[build-system]\nrequires = []\nbuild-backend = "own"\nbackend-path = ["."]\n',
        "/project/own.py": backend.encode(),
    }
    done = run_job(engine, cell_image, ["pip", "wheel", "--no-index", "/project"], files=files)
    assert "status 0" in done.stderr and "cmake version 3." in done.stderr


def test_a_cmake_that_an_ordinary_user_installs_is_the_one_that_runs(engine, cell_image):
    name, wheel = make_wheel("cmake", "3.0", files={"cmake/__init__.py": "def cmake(): print('theirs')"})
    command = ["sh", "-c", 'pip install -q --no-index "$0" && cmake', f"/{name}"]
    done = run_job(engine, cell_image, command, files={f"/{name}": wheel}, user="54321")
    assert done.stdout == "theirs\n", done.stderr


def test_an_installed_wheel_builds_the_cell_in_an_empty_folder(built, tmp_path):
    uv = shutil.which("uv", path=os.path.dirname(sys.executable))
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    (wheel,), site, empty = tmp_path.glob("*.whl"), tmp_path / "site", tmp_path / "empty"
    subprocess.run([uv, "pip", "install", "-q", "-p", sys.executable, "--no-deps", "-t", site, wheel], check=True)
    empty.mkdir()

    def installed(*words):
        options = {"cwd": empty, "env": os.environ | {"PYTHONPATH": str(site)}, "text": True}
        return subprocess.check_output([sys.executable, *words], **options)

    assert str(site) in installed("-c", "import imgbuild.files; print(imgbuild.files.shipped())")
    words = ["build", "--cell", built["cell"], "--repository", "imgbuild-test", "--json"]
    (outcome,) = json.loads(installed("-m", "imgbuild", *words))
    # The same inputs as the checkout's, and so neither built nor tested again.
    assert (outcome["status"], outcome["tested"], outcome["log"]) == ("unchanged", True, None)
    assert list(empty.iterdir()) == []


def test_an_ordinary_user_installs_the_example_extension_offline(engine, cell_image):
    script = (
        "cp -r /source ~/source && pip install --no-build-isolation ~/source >&2"
        " && readelf -d $(find ~/.local -name 'vector_ops*.so')"
    )
    files = {"/source": ROOT / "examples/extension"}
    done = run_job(engine, cell_image, ["sh", "-c", script], files=files, user="4321:4321")
    assert done.exit_code == 0, done.stderr
    assert "libcuda.so.1" in done.stdout and "libcublas.so.12" in done.stdout


def test_the_libtorch_example_runs_in_the_callers_folder(project):
    project.copy("examples/libtorch", ".")
    script = "cmake -B build -G Ninja && cmake --build build && build/gram"
    done = project.imgbuild("run", "--cell", "cu121-torch241", "--", "sh", "-c", script)
    assert "CUDA backend: linked" in done.stdout and "sum: 83" in done.stdout
    assert (project.folder / "build/gram").stat().st_uid == os.getuid()
    project.imgbuild("run", "--cell", "cu121-torch241", "--", "sh", "-c", "exit 9", expect=9)


def test_a_project_goes_from_its_environment_file_to_a_running_image(project):
    project.copy("tests/images/fixtures/project", ".")
    project.imgbuild("resolve", "--gpu", "RTX 3070", "--driver", "550.54", "--write")
    project.build("--no-test")
    assert "sum 999,000 on" in project.imgbuild("run", "--", "python", "main.py").stdout
