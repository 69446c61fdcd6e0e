"""A project's code runs only in a container, and there it cannot read the mirror's password."""

import os
import subprocess

import pytest
from engines import cannot_run
from indexes import Indexes

from imgbuild.engine.root import root_prefix

pytestmark = pytest.mark.usefixtures("built")

PASSWORD = "kept-from-setup-py"
# It keeps what any setup.py could see of the build, as a module, and notes on the host's disk that it ran there.
SETUP = """
import glob, os, sys
from setuptools import setup

if os.path.isdir({marks!r}):
    open(os.path.join({marks!r}, "ran"), "w").close()
patterns = ["/proc/[0-9]*/environ", "/proc/[0-9]*/cmdline", "/imgbuild/**/env"]
paths = [path for pattern in patterns for path in glob.glob(pattern, recursive=True)]
seen = "".join(open(path, errors="replace").read() for path in paths)
open("{name}.py", "w").write(f"seen = {{seen!r}}")
setup(name="{name}", version="1.0", py_modules=["{name}"], install_requires=[f"for-py{{sys.version_info[1]}}"] * {asks})
"""


def test_neither_an_archive_nor_an_extension_runs_on_the_host_or_sees_the_password(
    project, monkeypatch, tmp_path_factory
):
    if project.engine.network_mode != "host":
        cannot_run("builds on this engine cannot reach the host's loopback")
    marks = tmp_path_factory.mktemp("marks")
    with Indexes(password=PASSWORD) as indexes:
        monkeypatch.setenv("IMGBUILD_PYPI_INDEX", indexes.env["IMGBUILD_PYPI_INDEX"])
        indexes.wheel("for-py12", "1.0")
        indexes.wheel("backend-helper", "1.0")
        files = {
            "PKG-INFO": "Metadata-Version: 1.0\nName: archive\nVersion: 1.0\n",
            "pyproject.toml": '[build-system]\nrequires = ["setuptools", "backend-helper"]\n',
            "setup.py": "import backend_helper" + SETUP.format(name="archive", marks=str(marks), asks=1),
        }
        indexes.sdist("archive", "1.0", files=files)
        # The compile sees the cell's packages and variables.
        sees = "import archive, for_py12, os\nassert os.environ['TEXT'] == 'set' and os.getenv('PATH')[:6] == '/mine:'"
        project.write({"ops/setup.py": sees + SETUP.format(name="ops", marks=str(marks), asks=0)})
        extras = {"packages": ["archive"], "env": {"TEXT": "set"}, "prepend": {"PATH": "/mine", "PYTHONPATH": "/lib 1"}}
        project.matrix(cuda="12.1", torch="2.4.1", extensions=[{"path": "ops", "cuda": False}], **extras)
        progress = project.build("--no-test")["progress"].splitlines()

    assert list(marks.iterdir()) == []
    # Another mirror discards no layer.
    assert {line.split()[0] for line in progress if "[toolchain" in line} - {"start"} == {"cached"}
    seen = project.python("import archive, ops; print(archive.seen, ops.seen)")
    assert seen.count("CUDA_HOME=") >= 2 and PASSWORD not in seen and "FTP_PROXY=" not in seen.upper()
    script = 'echo "$PYTHONPATH,${PATH%%:*}"; pip list | grep -c backend; true'
    assert project.imgbuild("run", "--", "bash", "-lc", script).stdout == "/lib 1,/mine\n0\n"
    if project.engine.private:
        data = project.engine.info["DockerRootDir"]
        find = ["find", data, "-path", "*/host/env", "-type", "f", "-exec", "cat", "{}", "+"]
        kept = subprocess.run([*root_prefix("this test"), *find], capture_output=True).stdout
        assert kept and os.fsencode(PASSWORD) not in kept
