import json
import subprocess
import sys

from standins import printing


def doctor(tmp_path, *arguments):
    printing(tmp_path / "bin/nvidia-smi", "NVIDIA H100 80GB HBM3, 535.104.05, 9.0")
    env = {
        "PATH": f"{tmp_path}/bin",
        "DOCKER_HOST": f"unix://{tmp_path}/none",
        "IMGBUILD_HOME": f"{tmp_path}/h",
    }
    cells = ("--cell", "cu121-torch241", "--cell", "cu130-torch291")
    command = [sys.executable, "-m", "imgbuild", "doctor", *cells, *arguments]
    return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)


def test_no_engine_is_a_problem_and_the_rest_is_still_examined(tmp_path):
    done = doctor(tmp_path, "--json")
    report = json.loads(done.stdout)
    statuses = {check["name"]: check["status"] for check in report["checks"]}
    assert (done.returncode, report["ok"]) == (1, False)
    assert [statuses[name] for name in ("engine", "buildkit", "driver")] == ["failed", "skipped", "passed"]
    assert all(check["cure"] for check in report["checks"] if check["status"] in ("failed", "warning"))
    assert [cell["runs"] for cell in report["cells"]] == [True, False]


def test_text(tmp_path):
    text = doctor(tmp_path).stdout
    assert text.startswith("failed   engine      no engine answers")
    assert "CUDA 13.0 needs driver 580; upgrade the driver to 580" in text
