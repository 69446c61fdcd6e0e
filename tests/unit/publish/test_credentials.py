import base64
import json
import os

import pytest

from imgbuild.engine import credentials
from imgbuild.engine.credentials import Credentials, credentials_for, split_registry
from imgbuild.errors import BadInput, Unavailable

HOST = "registry.example.org"
AUTH = {"auth": base64.b64encode(b"ann:se:cret").decode()}


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def write(content, **helpers):
        (tmp_path / "config.json").write_text(content if isinstance(content, str) else json.dumps(content))
        for name, script in helpers.items():
            (tmp_path / f"docker-credential-{name}").write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / f"docker-credential-{name}").chmod(0o755)

    return write


@pytest.mark.parametrize(
    ("reference", "parts"),
    [
        ("debian", ("docker.io", "library/debian")),
        ("team/gpu", ("docker.io", "team/gpu")),
        ("index.docker.io/debian", ("docker.io", "library/debian")),
        ("localhost/gpu", ("localhost", "gpu")),
        ("box:5000/a/b", ("box:5000", "a/b")),
        ("[::1]:5000/gpu", ("[::1]:5000", "gpu")),
    ],
)
def test_the_registry_of_a_reference(reference, parts):
    assert split_registry(reference) == parts


@pytest.mark.parametrize(
    ("key", "registry"),
    [(HOST, HOST), (f"https://{HOST}/v2/", HOST), ("https://index.docker.io/v1/", "docker.io")],
)
def test_a_login_is_found_beside_a_damaged_one(config, key, registry):
    config({"auths": {"other.example.org": {"auth": "!"}, key: AUTH}})
    found = credentials_for(registry)
    assert (found.username, found.password) == ("ann", "se:cret")
    assert "cret" not in repr(found)
    assert not credentials_for(f"{HOST}:5000")


def test_only_that_registrys_helper_runs(config, tmp_path):
    config(
        {"credsStore": "other", "credHelpers": {HOST: "right", "other.example.org": "other"}},
        right='printf \'{"Username": "%s", "Secret": "s"}\' "$(cat)"',
        other=f"touch {tmp_path}/ran",
    )
    assert credentials_for(HOST) == Credentials(HOST, "s", origin="docker-credential-right")
    assert not (tmp_path / "ran").exists()


def test_a_store_without_the_login_leaves_it_to_the_file(config):
    config({"credsStore": "s", "auths": {HOST: AUTH}}, s="echo credentials not found in native keychain; exit 1")
    assert credentials_for(HOST).username == "ann"


def test_a_helpers_token_is_an_identity_token(config):
    config({"credsStore": "s"}, s="""echo '{"Username": "<token>", "Secret": "t"}'""")
    assert credentials_for(HOST).identity_token == "t"


@pytest.mark.parametrize(
    ("script", "seconds", "cause"),
    [("echo hunter2; exit 4", 600, "exit code 4"), ("exec sleep 600", 0.3, "no answer in 0.3 s")],
)
def test_a_broken_helper_is_named_and_not_quoted(config, monkeypatch, script, seconds, cause):
    monkeypatch.setattr(credentials, "HELPER_SECONDS", seconds)
    config({"credsStore": "s"}, s=script)
    with pytest.raises(Unavailable, match=f"docker-credential-s .*{cause}") as error:
        credentials_for(HOST)
    assert "hunter2" not in str(error.value)


def test_a_missing_helper(config):
    config({"credsStore": "absent"})
    with pytest.raises(Unavailable, match="cannot run docker-credential-absent"):
        credentials_for(HOST)


@pytest.mark.parametrize(
    "content", ["{", "[]", {"auths": [1]}, {"auths": {HOST: {"auth": "YQ=="}}}, {"auths": {HOST: 1}}]
)
def test_a_damaged_config_is_named(config, content):
    config(content)
    with pytest.raises(BadInput, match=r"config\.json"):
        credentials_for(HOST)


def test_secrets_are_taken_out_of_messages():
    login = Credentials("ann", "hunter2")
    said = f"hunter2 {login.basic} via http://u:proxypass@proxy.example.org to https://example.org/b?sig=signed"
    assert not {s for s in ("hunter2", login.basic, "proxypass", "signed") if s in login.redact(said)}
