"""`run`, `devcontainer` and the homes of `prune`, through the real command line, on a small image."""

import json
import os
import pty
import shlex
import shutil
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest
import small_builds
from engines import cannot_run, imgbuild, import_small_image, wait_until
from registries import free_port
from small_builds import CELL, SmallBuild, finish

from imgbuild.engine import private
from imgbuild.engine.connect import PRIVATE_LABEL
from imgbuild.files import cache_dir

HOSTS_TOOLS = ("-v", "/usr:/usr:ro", "-e", "PATH=/bin:/usr/bin")
CERTIFICATE = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"


def small_cell(engine, base, folder):
    accounts = "USER 0:0\nRUN printf '%s\\n' root:x:0:0::/:/bin/sh daemon:x:1:1::/:/bin/sh > /etc/passwd"
    build = SmallBuild(engine, folder, base, f"{accounts}\nENV HOME=/home/user")
    done = build.run("--no-test")
    assert done.returncode == 0, done.stderr
    return build


class Project:
    """A folder whose matrix has the small cell."""

    def __init__(self, build, folder):
        self.folder, self.repository = folder, build.repository
        shutil.copytree(build.folder / "context", folder / "context")
        self.program = [sys.executable, small_builds.__file__, build.base, ""]
        self.matrix()

    def matrix(self, **run):
        matrix = {"repository": self.repository, "cells": [{"cuda": "12.1", "torch": "2.4.1"}], "run": run}
        (self.folder / "matrix.yaml").write_text(json.dumps(matrix))

    def start(self, *words, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*self.program, *map(str, words)], cwd=self.folder, text=True, **streams | options)

    def imgbuild(self, *words, expect=0, **options):
        done = finish(self.start(*words, **options))
        assert done.returncode == expect, done.stderr
        return done

    def sh(self, script, *flags, **options):
        return self.imgbuild("run", *flags, "--", "sh", "-ec", script, **options)


@pytest.fixture(scope="module")
def build(engine, small_image, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMGBUILD_HOME", str(tmp_path_factory.mktemp("home")))
        made = small_cell(engine, small_image, tmp_path_factory.mktemp("build"))
    yield made
    made.remove()


@pytest.fixture
def project(build, tmp_path):
    return Project(build, tmp_path / "project")


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data, set").mkdir()
    (tmp_path / "data, set/file").write_text("seen\n")
    return tmp_path / "data, set"


def test_a_link_is_named_with_the_flag_that_mounts_it(project, data):
    (project.folder / "data").symlink_to(data)
    flag = shlex.split(project.sh("cat data/file", expect=1).stderr.partition("mount it with ")[2].splitlines()[0])
    done = project.sh("cat data/file; touch data/new; touch /in/not || cat /in/file", *flag, "-v", "data:/in:ro")
    assert (done.stdout, "link" in done.stderr) == ("seen\nseen\n", False)
    assert sorted(path.name for path in data.iterdir()) == ["file", "new"]
    assert "--volume: cannot mount /no/such" in project.sh("true", "-v", "/no/such", expect=2).stderr


def test_a_matrix_gets_nothing_outside_the_project_unasked(project, data, tmp_path):
    link = project.folder / "link"
    link.symlink_to(data)
    project.matrix(volumes=["link:/in:ro", "context:/own"], ports=[free_port()])
    _, message, *_ = project.sh("true", expect=2).stderr.partition(f"matrix.yaml:1: mount '{data}' at '/in', read-only")
    assert message
    assert project.sh("cat /in/file; ls /own", "--yes").stdout == "seen\nDockerfile\n"
    assert project.sh("cat /in/file").stdout == "seen\n"

    project.matrix(volumes=["link:/in"], ports=["192.0.2.1:80:80"])
    asked = project.sh("true", expect=2).stderr
    assert "writable" in asked and "open port 80/tcp" in asked and "--yes" in asked
    project.matrix(volumes=["link:/in:ro"])
    link.unlink()
    link.symlink_to(tmp_path)
    assert f"mount '{tmp_path}'" in project.sh("true", expect=2).stderr
    assert project.sh("ls /in", "-v", "context:/in").stdout == "Dockerfile\n"


def test_pythonpath_gets_the_folders_that_are_mounted(project, data):
    project.matrix(pythonpath=[".:src", str(data), "typo"])
    top = project.folder.resolve()
    (top / "src").mkdir()
    done = project.sh("echo $PYTHONPATH")
    assert done.stdout == f"{top}:{top}/src\n"
    assert all(f"{folder} is left off PYTHONPATH" in done.stderr for folder in (data, top / "typo"))
    assert project.sh("echo $PYTHONPATH", "-v", f"{data}:/data").stdout == f"{top}:{top}/src:/data\n"
    assert project.sh("echo $PYTHONPATH", "-e", "PYTHONPATH=/mine").stdout == "/mine\n"


def test_at_a_terminal_it_asks(project, data):
    project.matrix(volumes=[f"{data}:/in"])
    for answer, code in ((b"\n", 2), (b"y\n", 0)):
        ours, theirs = pty.openpty()
        os.write(ours, answer)
        process = project.start("run", "--", "touch", "/in/made", stdin=theirs, stderr=theirs)
        process.communicate(timeout=120)
        assert (process.returncode, (data / "made").exists()) == (code, code == 0)
        assert b"Allow that" in os.read(ours, 4096)
        os.close(ours)
        os.close(theirs)


def test_a_home_lasts_and_downloads_are_shared(project, build, tmp_path):
    lock = ".cache/torch_extensions/py312_cu121/op/lock"
    project.sh(f"cd; mkdir -p {Path(lock).parent}; touch own .cache/torch/hub/model $CCACHE_DIR/object {lock}")
    script = f"for f in own .cache/torch/hub/model {lock}; do [ ! -e ~/$f ] || echo $f; done; echo $CCACHE_DIR"
    assert project.sh(script).stdout.split() == ["own", ".cache/torch/hub/model", "/home/user/.cache/ccache"]
    other = Project(build, tmp_path / "elsewhere/project")
    assert other.sh(script).stdout.split() == [".cache/torch/hub/model", "/home/user/.cache/ccache"]
    assert project.sh(script, "--fresh").stdout == "\n"
    assert (cache_dir() / "ccache/object").exists()


def test_the_users_own_cache_takes_the_place_of_the_shared_one(project, data):
    assert project.sh("ls ~/.cache/huggingface", "-v", f"{data}:/home/user/.cache/huggingface").stdout == "file\n"


def test_git_commits_as_the_caller(project, tmp_path, monkeypatch):
    name = 'Zoë "Z" \\ #1'
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    for key, value in {"user.name": name, "user.email": "z@example.org", "http.extraHeader": "secret"}.items():
        subprocess.run(["git", "config", "--global", key, value], check=True)
    script = "git init -q; touch new; git add new; git commit -qm One; git log --format='%an <%ae>'; whoami"
    done = project.sh(f"{script}; echo $debian_chroot; id -u daemon; git config -l", *HOSTS_TOOLS, umask=0o027)
    me = "root" if project.sh("id -u").stdout == "0\n" else subprocess.getoutput("whoami")
    assert done.stdout.splitlines()[:4] == [f"{name} <z@example.org>", me, CELL, "1"]
    assert "secret" not in done.stdout and (project.folder / "new").stat().st_mode & 0o777 == 0o640


def test_no_secret_of_the_mirror_goes_in_unasked(project, tmp_path, monkeypatch):
    (tmp_path / "bundle").write_text(f"-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----\n{CERTIFICATE}")
    monkeypatch.setenv("IMGBUILD_CA_BUNDLE", str(tmp_path / "bundle"))
    monkeypatch.setenv("IMGBUILD_PYPI_INDEX", "https://me:hunter2@mirror.invalid/simple")
    done = project.sh("env; cat $SSL_CERT_FILE")
    assert "PIP_INDEX_URL=https://mirror.invalid/simple\n" in done.stdout and done.stdout.endswith(CERTIFICATE)
    assert "hunter2" not in done.stdout + done.stderr and "--mirror-login" in done.stderr
    assert "me:hunter2@" in project.sh("echo $PIP_INDEX_URL", "--mirror-login").stdout


def test_a_mounted_file_is_never_written_to(project, data):
    assert project.sh("cat /etc/group", "-v", f"{data}/file:/etc/group").stdout == "seen\n"


def serves(project, flag, inside, outside, address):
    command = ["/usr/bin/python3", "-m", "http.server", "--bind", address, inside]
    process = project.start("run", *HOSTS_TOOLS, "-p", flag, "--", *command)

    def page():
        assert process.poll() is None, process.stderr.read()
        with suppress(OSError):
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=10).read()

    try:
        url = f"http://127.0.0.1:{outside}/matrix.yaml"
        assert wait_until(page) == (project.folder / "matrix.yaml").read_bytes()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", outside))
    finally:
        process.terminate()
        said = finish(process).stderr
    return said


def test_a_port_is_reached_on_loopback_alone(project, engine):
    port = free_port()
    if engine.network_mode == "host":
        assert "listen on 127.0.0.1" in serves(project, port, port, port, "127.0.0.1")
        assert "cannot appear as 9000" in project.sh("true", "-p", "9000:80", expect=2).stderr
    elif project.sh("readlink /proc/self/ns/net", *HOSTS_TOOLS).stdout.strip() == os.readlink("/proc/self/ns/net"):
        serves(project, port, port, port, "127.0.0.1")  # a Podman that is set to the host's network
    else:
        serves(project, f"{port}:8000", 8000, port, "0.0.0.0")


@pytest.mark.slow
def test_a_docker_with_a_bridge_moves_a_port(make_own_engine, tmp_path, monkeypatch):
    shutil.which("ip") or cannot_run("there is no ip command to make a bridge with")
    flags, has = private.PrivateEngine._flags, private._has_interface
    monkeypatch.setattr(private, "_has_interface", lambda name: name == "docker0" or has(name))
    monkeypatch.setattr(private.PrivateEngine, "_flags", lambda *a: [f for f in flags(*a) if PRIVATE_LABEL not in f])
    engine, port = make_own_engine().engine, free_port()
    project = Project(small_cell(engine, import_small_image(engine), tmp_path / "build"), tmp_path / "project")
    assert "warning" not in serves(project, f"{port}:8000", 8000, port, "0.0.0.0")


def test_a_remote_engine_gets_no_folder_of_this_machine(project, engine, tmp_path, monkeypatch):
    docker = shutil.which("docker") or cannot_run("there is no docker command")
    (tmp_path / "ssh").write_text(f"#!/bin/sh\nexec {shlex.join([docker, '--host', engine.host])} system dial-stdio\n")
    (tmp_path / "ssh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("DOCKER_HOST", "ssh://me@gpu.invalid")
    done = project.sh('id -un; echo "$CCACHE_DIR"; [ ! -e ~/.cache ]')
    assert done.stdout.endswith("\n\n") and "an empty home" in done.stderr


def test_prune_shows_the_homes_and_removes_one_only_by_name(own_engine, tmp_path):
    engine = own_engine.engine
    project = Project(small_cell(engine, import_small_image(engine), tmp_path / "build"), tmp_path / "project")
    script = "head -c 5000 /dev/zero > ~/file; touch $CCACHE_DIR/object; echo ready; cat"
    process = project.start("run", "--", "sh", "-c", script, stdin=subprocess.PIPE)
    try:
        process.stdout.readline()
        home, shared = json.loads(imgbuild("prune", "--json").stdout)["homes"]
        assert (home["project"], home["size_bytes"] // 1000) == (str(project.folder), 5)
        assert imgbuild("prune", "--home", home["name"]).returncode == 1
        assert (cache_dir() / "ccache/object").exists()
    finally:
        finish(process)
    assert home["name"] in imgbuild("prune").stdout and not (cache_dir() / "ccache").exists()
    assert imgbuild("prune", "--home", home["name"], "--home", "..").returncode == 2
    assert "would remove" in imgbuild("prune", "--home", home["name"], "--dry-run").stdout
    assert Path(home["path"], "home/file").exists()
    assert json.loads(imgbuild("prune", "--home", home["name"], "--json").stdout)["homes"] == [shared]


def test_a_dev_container_loses_no_file_and_holds_no_password(project, data, monkeypatch):
    path = project.folder / ".devcontainer/devcontainer.json"
    for name in ("IMGBUILD_PYPI_INDEX", "https_proxy"):
        monkeypatch.setenv(name, "https://me:hunter2@mirror.invalid")
    project.imgbuild("devcontainer")
    project.imgbuild("devcontainer", "-v", f"{data}:/in:ro")
    written = json.loads(path.read_text())
    assert f'type=bind,"source={data}",target=/in,readonly' in written["mounts"] and "hunter2" not in path.read_text()
    assert written["containerEnv"]["HTTPS_PROXY"] == "${localEnv:https_proxy}"

    path.write_text("// mine")
    assert "--force" in project.imgbuild("devcontainer", expect=2).stderr
    kept = json.loads(project.imgbuild("devcontainer", "--force", "--json").stdout)["kept"]
    assert ((project.folder / kept).read_text(), json.loads(path.read_text())["name"]) == ("// mine", CELL)
    project.matrix(volumes=["context:/${localWorkspaceFolder}"])
    assert "a variable's value" in project.imgbuild("devcontainer", expect=2).stderr
