import tempfile
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from imgbuild.errors import BadInput
from imgbuild.matrix import document, limits
from imgbuild.matrix.load import load_matrix

SAMPLE = "version: 1  # größer\ncells:\n  - cuda: 12.1\n    torch: 2.4.1\n    python: 3.10\n"


@pytest.fixture(params=["libyaml", "python"])
def either_parser(request, monkeypatch):
    if request.param == "python":
        monkeypatch.setattr(document, "_LOADER", yaml.SafeLoader)


@pytest.mark.parametrize(
    "content",
    [
        *(SAMPLE.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")),
        ("\ufeff" + SAMPLE).encode("utf-16-be"),
        *(SAMPLE.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", "  \n\n")),
        SAMPLE.upper(),
        SAMPLE.replace("größer", "日本語 🙂 \u2028 a: [ \x85 b"),
        SAMPLE.replace("3.10", "!!float 3.10"),
        SAMPLE.replace("3.10", "'3.10'"),
        SAMPLE + "\x1a",
        f"%YAML 1.1\n---\n{SAMPLE}...\n---\n",
        '{"cells": [{"cuda": 12.1, "torch": "2.4.1", "python": 3.10}]}',
        "x-a: &a {CUDA: 11.8, python: 3.10}\n.b: &b {torch: 2.4.1}\ncells: [{<<: [*a, *b], cuda: 12.1}]",
        "x-a: &a [3.10]\ncells: [{cuda: 12.1, torch: 2.4.1, python: [*a, 3.10]}]",
    ],
)
def test_a_file_as_people_save_it(load, either_parser, content):
    assert [cell.id for cell in load(content).cells] == ["cu121-torch241-py310"]


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("", 1, "empty"),
        ("# only a comment\n---\n", 1, "empty"),
        ("- a\n", 1, "must be a mapping"),
        ("cells:\n\t- cuda: 12.1\n", 2, "spaces, not tabs"),
        ("cells:\n  - {cuda: 12.1\n  - {cuda: 12.4}\n", 3, "starts on line 2"),
        ("version:\xa01\ncells: []\n", 2, "line 1 has a no-break space"),
        ("```yaml\ncells: []\n```\n", 1, "Markdown"),
        ("cells: []\n---\ncells: []\n", 3, "second YAML document"),
        ("version: 1\ncells: *nowhere\n", 2, "no anchor '&nowhere'"),
        ("cells: &loop [*loop]\n", 1, "no anchor '&loop'"),
        ("cells: !!python/object/apply:os.getcwd []\n", 1, "unsupported YAML tag"),
        ("cells: []\nCells: []\n", 2, "also on line 1"),
        ("cells: []\n\nx: \x01\n", 3, "control character"),
        (b"cells: []\r\n" + "version: 1\r\n".encode("utf-16-le"), 2, "mixes UTF-8 and UTF-16"),
        ("cells:\n- {cuda: 12.1, env: {A: é}}".encode("cp1252"), 2, "UTF-8"),
        ("cells: []\n[a]: b\n", 2, "a key must be a single value"),
        ("cells: " + "[" * 200_000, 1, "deeper than the limit of 32"),
        ("cells:\n" + "- " * 200_000, 2, "deeper than the limit of 32"),
        ("a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(2000)), 32, "deeper"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_is_refused_at_its_line(refusal, either_parser, content, line, words):
    message = refusal(content)
    assert message.startswith(f"matrix.yaml:{line}: ")
    assert words in message


def test_aliases_that_multiply_are_refused(refusal):
    levels = "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(20))
    assert "1,000,000 values" in refusal(f"x-0: &a0 a\n{levels}cells: *a20")


def test_aliases_of_a_long_text_are_refused(refusal):
    assert "aliases expanded" in refusal(f"x-a: &a {'a' * 100_000}\ncells: [{'*a,' * 1000}]")


def test_a_long_list_is_refused_before_the_rest_is_read(load, refusal):
    assert load(f"cells: []\nx-a: [{'a, ' * limits.CELLS}]").cells == ()
    assert "limit of 25,000 items" in refusal(f"cells: [{'{}, ' * (limits.CELLS + 1)} *unread")


def test_the_size_limit_is_exact(load, refusal):
    full = SAMPLE.encode().ljust(limits.FILE_BYTES, b"#")
    assert len(load(full).cells) == 1
    assert "limit of 4 MiB" in refusal(full + b"#")


@pytest.mark.parametrize(("path", "words"), [("absent.yaml", "No such file"), (".", "Is a directory")])
def test_an_unreadable_file_is_named(path, words):
    with pytest.raises(BadInput, match=f"cannot read the matrix {path}: {words}"):
        load_matrix(Path(path))


RICH = """\
defaults: &d {packages: ["numpy<2"], env: {A: b}, archs: [8.6], base: "ubuntu:22.04"}
cells:
  - {<<: *d, cuda: 12.1, torch: [2.4.1+cu121, 2.3], extensions: [./a, {git: "ssh://git.example.org/a@v1"}]}
exclude: [{torch: 2.3}]
"""
PIECES = st.sampled_from([*"[]{}:,&*!|>'\"#%@-? \n\t\\~", "*d", "<<", '"\\ud800"', '"\\U99999999"', "null"])


@given(st.lists(st.tuples(st.integers(0, len(RICH)), st.integers(0, 8), PIECES), min_size=1, max_size=3))
def test_a_damaged_file_loads_or_is_refused_with_its_place(edits):
    text = RICH
    for start, length, piece in edits:
        text = text[:start] + piece + text[start + length :]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "m.yaml")
        path.write_text(text)
        try:
            assert load_matrix(path).path == path
        except BadInput as error:
            assert str(error).startswith(f"{path}:")


def test_an_escape_beyond_unicode_is_refused(refusal, either_parser):
    assert "not valid YAML" in refusal('cells: "\\U99999999"')
