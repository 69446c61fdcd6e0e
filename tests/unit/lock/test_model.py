import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from imgbuild.errors import BadInput
from imgbuild.lock.model import LockedExtension, loads

TEXT = (Path(__file__).parent / "fixtures/format-1.json").read_text()
LOCK = loads(TEXT.encode(), "lock.json")
TORCH_LINE = next(line for line in TEXT.splitlines(keepends=True) if '"torch"' in line)


def test_format_1_opens_and_is_written_back_the_same():
    assert [package.version for package in LOCK.layer("framework")] == ["2.0.1+cu118"]
    assert LOCK.extensions == (LockedExtension("ops", "git", "e" * 40, None, ("cython",)),)
    assert LOCK.dumps() == TEXT


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.encode("utf-16-be"),
        json.dumps(json.loads(TEXT), indent="\t", sort_keys=True).encode(),
    ],
    ids=["bom", "crlf", "utf-16", "utf-16-be", "reformatted"],
)
def test_an_editors_way_of_saving_does_not_change_the_digest(content):
    assert loads(content, "lock.json").digest == LOCK.digest


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (TEXT, "", "lock.json:1: the lock is not valid JSON"),
        (TEXT, "[]", 'it has no "version"'),
        (TEXT, "[" * 100_000, "damaged"),
        ('\n  "extensions"', '\n=======\n  "extensions"', "lock.json:10: the lock is not valid JSON"),
        ('"version": 1,', '"version": 2,', "has format 2"),
        ('"version": 1,', '"version": 0,', "there is no format 0"),
        ('"version": 1,', '"version": true,', '"version" cannot be true'),
        ('"packages"', '"wheels"', 'it has no "packages"'),
        ('"build": "all", ', "", "needs just the keys layer, source"),
        ('"framework"', '"../framework"', "'torch' has the layer"),
        ('"deb"', '"rpm"', "has the source 'rpm'"),
        ("c" * 64, "c" * 63, "'torch' has the sha256"),
        ("e" * 40, "main", "'ops' has the pin 'main'"),
        ('"3.0.0"', '"3.0.0 --no-deps"', "'cython' has the version"),
        ('"3.0.0"', "3.0", "'cython' has the version 3.0"),
        ("pool/main", "pool/../..", "has the file"),
        ('["cython"]', '"cython"', '"requires" cannot be "cython"'),
        (TORCH_LINE, TORCH_LINE * 2, "it lists torch twice"),
    ],
    ids=lambda text: text[:20],
)
def test_damage_is_named(old, new, cause):
    with pytest.raises(BadInput, match=r"^lock\.json") as raised:
        loads(TEXT.replace(old, new).encode(), "lock.json")
    assert cause in str(raised.value)


@given(st.integers(0, len(TEXT) - 3), st.binary(max_size=3))
def test_a_cut_lock_is_refused_whatever_follows(length, tail):
    with pytest.raises(BadInput):
        loads(TEXT.encode()[:length] + tail.replace(b"}", b""), "lock.json")
