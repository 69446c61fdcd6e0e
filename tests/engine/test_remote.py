"""Engines behind TLS and ssh, whose streams travel differently from a socket's."""

import hashlib
import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile

import pytest
from engines import cannot_run, import_small_image

from imgbuild.engine.connect import connect
from imgbuild.engine.containers import TimedOut, run_attached, run_job
from imgbuild.errors import Unavailable
from imgbuild.run.request import request


def exercise(engine, image, folder):
    assert not engine.local
    assert engine.free_bytes() is None
    run_job(engine, image, ["cp", "/in/file", "/tmp"], files={"/in/file": b"sent"}, collect=("/tmp", folder))
    assert (folder / "file").read_bytes() == b"sent"
    with pytest.raises(TimedOut):
        run_job(engine, image, ["sleep", "600"], timeout=0.2)
    data = bytes(range(256)) * 8000
    (folder / "input").write_bytes(data)
    with open(folder / "input", "rb") as stdin, tempfile.TemporaryFile() as stdout:
        code = run_attached(
            engine, request(engine, image, ["cat"], folder, {}), stdin=stdin.fileno(), stdout=stdout.fileno()
        )
        stdout.seek(0)
        assert (code, stdout.read() == data) == (0, True)
    assert [row for row in engine.api.containers(all=True) if row["Image"].endswith(image)] == []


def test_ssh(engine, small_image, tmp_path, monkeypatch):
    docker = shutil.which("docker") or cannot_run("there is no docker command")
    # What sshd would run at the other end.
    ssh = tmp_path / "ssh"
    ssh.write_text(f"#!/bin/sh\nexec {shlex.join([docker, '--host', engine.host])} system dial-stdio\n")
    ssh.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("DOCKER_HOST", "ssh://me@gpu.invalid")
    exercise(connect(), small_image, tmp_path)


def certificate(folder):
    """One that is its own authority, and serves both ends."""
    folder.mkdir(parents=True)
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(f"{request} {files}".split(), cwd=folder, check=True, capture_output=True)
    shutil.copy(folder / "cert.pem", folder / "ca.pem")
    return folder


def test_tls_by_variables_and_by_context(own_engine, tmp_path, monkeypatch):
    key = hashlib.sha256(b"box").hexdigest()
    trusted = certificate(tmp_path / "config/contexts/tls" / key / "docker")
    image = import_small_image(own_engine.engine)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"tcp://127.0.0.1:{listener.getsockname()[1]}"
    own_engine.stop()
    flags = own_engine.private._flags
    tls = [f"--tls{flag}={trusted / name}.pem" for flag, name in (("cacert", "ca"), ("cert",) * 2, ("key",) * 2)]
    monkeypatch.setattr(
        type(own_engine.private),
        "_flags",
        lambda _, *a: [*flags(*a), "--tlsverify", f"--host={address}", *tls],
    )
    own_engine.start()

    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate(tmp_path / "other") / "ca.pem"))
    monkeypatch.setenv("DOCKER_HOST", address)
    monkeypatch.setenv("DOCKER_TLS_VERIFY", "1")
    monkeypatch.setenv("DOCKER_CERT_PATH", str(tmp_path / "other"))
    with pytest.raises(Unavailable, match="certificate"):
        connect()
    monkeypatch.setenv("DOCKER_CERT_PATH", str(trusted))
    exercise(connect(), image, tmp_path)

    meta = tmp_path / "config/contexts/meta" / key / "meta.json"
    meta.parent.mkdir(parents=True)
    meta.write_text(json.dumps({"Name": "box", "Endpoints": {"docker": {"Host": address}}}))
    for name in ("DOCKER_HOST", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "config"))
    monkeypatch.setenv("DOCKER_CONTEXT", "box")
    status = [sys.executable, "-m", "imgbuild", "engine", "status"]
    assert address in subprocess.check_output(status, env=connect().cli_env(), text=True)
