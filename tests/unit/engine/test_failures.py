import errno
from urllib.parse import quote

import docker.errors
import pytest
import requests
import urllib3
from hypothesis import given
from hypothesis import strategies as st

from imgbuild.engine.failures import translated
from imgbuild.errors import Failed, Unavailable
from imgbuild.redaction import redact


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        (
            "via http://me:p@ss@proxy.example.org:3128/ failed",
            "via http://***@proxy.example.org:3128/ failed",
        ),
        ('Get "https://example.org/blob?Signature=abc": EOF', 'Get "https://example.org/blob?***": EOF'),
        ("proxy=http%3A%2F%2Fme%3Apw%40proxy.example.org", "proxy=http%3A%2F%2F***@proxy.example.org"),
        (
            "retries exceeded with url: /build?buildargs=x (Caused",
            "retries exceeded with url: /build?*** (Caused",
        ),
        ("Authorization: Bearer abc.def", "Authorization: Bearer ***"),
        ("{'X-Registry-Auth': 'abc='}", "{'X-Registry-Auth': '***'}"),
    ],
)
def test_secrets_are_hidden(text, safe):
    assert redact(text) == safe


@pytest.mark.parametrize("text", ["example.org/gpu@sha256:00", "https://example.org/a@b", "what? me@example.org"])
def test_other_text_is_kept(text):
    assert redact(text) == text


@given(st.text(min_size=1))
def test_no_password_survives(password):
    url = f"https://me:{quote(password, safe='@:!$&()*+,;=')}@example.org/path"
    assert redact(url) == "https://***@example.org/path"


def test_a_refusal_keeps_the_engines_words_and_loses_the_url():
    response = requests.Response()
    response.status_code, response.url = 500, "http+docker://localhost/build?buildargs=hunter2"
    with pytest.raises(Failed) as raised, translated("building"):
        raise docker.errors.APIError("", response, "write /x: no space left on device")
    assert raised.value.message == "building failed: write /x: no space left on device"
    assert "imgbuild prune" in raised.value.hints[0]
    assert raised.value.__suppress_context__


@pytest.mark.parametrize(
    ("error", "why"),
    [
        (urllib3.exceptions.ProtocolError("broken", ConnectionResetError(104, "reset")), "reset"),
        (requests.ConnectionError(urllib3.exceptions.ReadTimeoutError(None, "/?a=b", "slow")), "timed out"),
    ],
)
def test_a_broken_connection_is_unavailable(error, why):
    with pytest.raises(Unavailable) as raised, translated("saving"):
        raise error
    assert raised.value.message == f"the engine stopped answering while saving: {why}"


def test_a_local_error_is_not_blamed_on_the_engine():
    with pytest.raises(OSError, match="full"), translated("saving"):
        raise OSError(errno.ENOSPC, "full")
