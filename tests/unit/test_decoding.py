"""Short files in the encodings that editors and shells save."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from imgbuild.decoding import decode, decode_file
from imgbuild.errors import BadInput
from imgbuild.project.file import ProjectFile

BODIES = ["torch\n", "numpy\ntorch==2.0.1+cu118\ntqdm~=4.0\n", "cells:\n  - cuda: 12.1\n    torch: 2.4.1\n"]
LEGACY = [
    ("é", "cp1252"),
    ("größer", "cp1252"),
    ("größer", "mac_roman"),
    ("dépendances à été", "cp850"),
    ("“quoted” ©", "cp1252"),
    ("зависимости", "cp1251"),
    ("зависимости", "koi8_r"),
    ("依赖", "gbk"),
    ("安裝套件", "big5"),
    ("의존성", "cp949"),
    ("環境の設定ソ表", "shift_jis"),
    ("環境の設定ソ表", "euc_jp"),
]


def commented(comment):
    return [
        text
        for body in BODIES
        for text in (f"# {comment}\n{body}", f"{body[:-1]}  # {comment}\n", f"{body}# {comment}")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_read_exactly(encoding):
    comments = [*(comment for comment, _ in LEGACY), "🙂 ✓ → ™", "\xa0\u200b", "coding: cp037", ""]
    texts = [text for comment in comments for text in commented(comment)]
    assert [text for text in texts if decode(text.encode(encoding)) != text] == []


@given(st.text(st.characters(categories=["L", "N", "P"]), max_size=8), st.sampled_from(BODIES))
def test_any_short_comment_in_utf8_is_read_exactly(comment, body):
    assert decode(f"# {comment}\n{body}".encode()) == f"# {comment}\n{body}"


@pytest.mark.parametrize(("comment", "encoding"), LEGACY)
def test_a_legacy_comment_changes_nothing_outside_it(comment, encoding):
    def meaning(text):
        return [(line.partition("#")[0], line.endswith("\\")) for line in text.splitlines()]

    assert [text for text in commented(comment) if meaning(decode(text.encode(encoding))) != meaning(text)] == []


@pytest.mark.parametrize("first", [b"numpy\r\n", b"numpy\n"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16"])
def test_what_powershell_appended_is_refused_by_name(first, encoding):
    with pytest.raises(BadInput, match=r"(?s)^requirements.txt:2: .*mixes UTF-8 and UTF-16.*save the file as UTF-8"):
        decode_file(first + "torch==2.0.1\r\n".encode(encoding), "requirements.txt")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_mark_is_read(encoding):
    for text in ("# 依赖\r\nname: a\r\n", "numpy", "cells: [{cuda: 12.1}]\n"):
        assert decode_file(text.encode(encoding), "env.yml") == text


@given(st.text(st.characters(min_codepoint=9, max_codepoint=126), max_size=12))
def test_short_ascii_is_read_exactly(text):
    assert decode(text.encode()) == text


def test_a_binary_file_is_refused_by_name(tmp_path):
    (tmp_path / "setup.cfg").write_bytes(b"\x7fELF\x02\x01\x01\x00\x00")
    with pytest.raises(BadInput, match=r"(?s)^setup.cfg: not a text file.*save the file as UTF-8"):
        ProjectFile(tmp_path / "setup.cfg", tmp_path).text()
