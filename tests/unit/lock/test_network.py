import os
import socket
import ssl
import subprocess
import time

import pytest

from imgbuild.lock.store import update
from imgbuild.matrix.select import select

PASSWORD = "hunter2"
CONDA, PYPI, TORCH = "IMGBUILD_CONDA_CHANNEL", "IMGBUILD_PYPI_INDEX", "IMGBUILD_TORCH_INDEX"


def unavailable(project):
    project.setenv(IMGBUILD_STALL_SECONDS=1)
    start = time.monotonic()
    result = project.run("lock", "--cell", "cu113-torch1110")
    assert time.monotonic() - start < 100  # the default limit is 120 s
    assert result.code == 3, result.err
    assert PASSWORD not in result.out + result.err
    assert not list(project.data.glob("locks/*"))
    return result.err


@pytest.mark.parametrize("variable", [CONDA, PYPI])
def test_an_unreachable_mirror(project, variable):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        project.setenv(**{variable: f"http://user:{PASSWORD}@{host}/mirror"})
        message = unavailable(project)
    assert host in message
    assert variable in message


@pytest.mark.parametrize("variable", [CONDA, TORCH])
def test_a_stalled_mirror(project, serve, variable):
    mirror = serve(password=PASSWORD)
    mirror.stall()
    project.setenv(**{variable: mirror.env[variable]})
    assert variable in unavailable(project)


@pytest.mark.parametrize("variable", [CONDA, PYPI])
def test_a_refused_login(project, serve, variable):
    project.setenv(**{variable: serve(password="another").env[variable].replace("another", PASSWORD)})
    assert "put the login in the mirror's URL" in unavailable(project)


@pytest.mark.parametrize(("variable", "path"), [(CONDA, "/conda"), (PYPI, "/simple"), (TORCH, "/whl")])
def test_a_login_page_is_called_one(project, indexes, variable, path):
    indexes.ask_for_login(path)
    message = unavailable(project)
    assert f"{indexes.env[variable]}/" in message
    assert "answered with a login page" in message


def test_a_projects_index_is_announced_and_gets_no_login_of_the_users(project, add, serve, indexes, monkeypatch):
    mine, seen, answer = serve(password=PASSWORD), [], indexes.answer
    monkeypatch.setattr(indexes, "answer", lambda path, login: seen.append(login) or answer(path, login))
    monkeypatch.delenv(PYPI)
    project.setenv(PIP_INDEX_URL=mine.env[PYPI], **{name: mine.env[name] for name in (CONDA, TORCH)})
    project.write("pyproject.toml", f"[tool.imgbuild]\npypi_index = '{indexes.env[PYPI]}'")
    indexes.sdist("old", "1.0", files={"PKG-INFO": "", "old.egg-info/PKG-INFO": "Name: old"})
    add(packages=["old"])
    selection, said = select(), []
    update(selection, selection.only(), upgrade=True, notify=said.append)
    assert [indexes.env[PYPI] in notice for notice in said] == [True]
    assert set(seen) == {None}


def test_a_projects_index_is_refused_while_netrc_has_a_login_for_every_server(project, add, indexes, monkeypatch):
    monkeypatch.delenv(PYPI)
    project.write("pyproject.toml", f"[tool.imgbuild]\npypi_index = '{indexes.env[PYPI]}'")
    project.setenv(NETRC=project.write("netrc", f"default\n login me password {PASSWORD}\n"))
    add(packages=["sympy"])
    indexes.requests.clear()
    result = project.run("lock")
    assert (result.code, indexes.requests) == (2, [])
    assert "would be sent the default login" in result.err
    project.write("netrc", f"machine example.org login me password {PASSWORD}\n")
    assert project.run("lock").code == 0


def test_an_address_that_is_no_conda_channel(project, serve):
    project.setenv(**{CONDA: serve(password=PASSWORD).url + "/elsewhere"})
    assert CONDA in unavailable(project)


def test_a_private_authority_serves_every_client(project, serve, base):
    key, certificate = project.folder / "key.pem", project.folder / "certificate.pem"
    ca_key, ca = project.folder / "ca-key.pem", project.folder / "ca.pem"
    request = ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    authority = ["-subj", "/CN=authority", "-addext", "keyUsage=keyCertSign", "-keyout", ca_key, "-out", ca]
    server = ["-subj", "/CN=mirror", "-CA", ca, "-CAkey", ca_key, "-keyout", key, "-out", certificate]
    server += ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    for arguments in (authority, server):
        subprocess.run([*request, *arguments], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    project.setenv(**serve(tls=tls).env)
    assert "CERTIFICATE_VERIFY_FAILED" in unavailable(project)

    project.setenv(IMGBUILD_CA_BUNDLE=ca, IMGBUILD_STALL_SECONDS=60)
    assert project.lock("--upgrade") == base
    # The registry's client and child processes do not come to trust it.
    assert os.environ["SSL_CERT_FILE"] == subprocess.getoutput("printenv SSL_CERT_FILE") == ""


def test_a_ca_bundle_with_no_certificate(project):
    project.setenv(IMGBUILD_CA_BUNDLE=project.write("ca.der", b"\x30\x82"))
    result = project.run("lock", "--cell", "cu121-torch240")
    assert result.code == 2
    assert "ca.der has no certificate in PEM form" in result.err


def test_an_extra_index_is_not_used_and_the_error_says_so(project, add, serve):
    extra = serve()
    extra.wheel("private", "1.0")
    url = extra.env[PYPI]
    project.setenv(PIP_EXTRA_INDEX_URL=url, UV_EXTRA_INDEX_URL=url, UV_INDEX=url)
    add(packages=["private"])
    result = project.run("lock")
    assert result.code == 2
    assert "imgbuild uses no extra index" in result.err
    assert not extra.requests
