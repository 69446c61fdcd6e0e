import pytest
from hypothesis import given
from hypothesis import strategies as st

from imgbuild.cell import Framework, Request
from imgbuild.compat import catalog
from imgbuild.compat.defaults import complete
from imgbuild.compat.ids import parse_id
from imgbuild.compat.rules import check
from imgbuild.errors import BadInput


@pytest.mark.parametrize(
    ("text", "cuda", "name", "version"),
    [
        ("cu121-torch241", "12.1", "torch", "2.4.1"),
        ("cu121-torch210", "12.1", "torch", "2.1.0"),
        ("cu128-torch2100", "12.8", "torch", "2.10.0"),
        ("cu112-torch1110", "11.2", "torch", "1.11.0"),
        ("cu100-torch110", "10.0", "torch", "1.1.0"),
        ("cu92-torch140", "9.2", "torch", "1.4.0"),
        ("cu140-torch2170", "14.0", "torch", "2.17.0"),
        ("cu140-torch2211", "14.0", "torch", "2.21.1"),
        ("cu140-torch300", "14.0", "torch", "3.0.0"),
        ("cu112-mxnet191", "11.2", "mxnet", "1.9.1"),
        ("cu121-jittor1311", "12.1", "jittor", "1.3.11"),
        ("cu121-jittor1312", "12.1", "jittor", "1.3.12"),
    ],
)
def test_digits_are_split_into_the_right_versions(text, cuda, name, version):
    assert parse_id(text) == Request(cuda, Framework(name, version))


def test_suffixes():
    expected = Request("11.7", Framework("torch", "2.0.1"), gcc="10", python="3.9", nvcc="11.8")
    assert parse_id("cu117-torch201-py39-gcc10-nvcc118") == expected


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("cu121-torch241-py312-gcc11-cudnn9-nvcc121", "cu121-torch241"),
        ("cu121-torch241-gcc12-py310", "cu121-torch241-py310-gcc12"),
        ("cu121", "cu121-cudnn9"),
        ("cu121-jittor1311-cudnn9-py39", "cu121-jittor1311-py39-cudnn9"),
    ],
)
def test_other_spellings_get_the_canonical_id(cell, text, canonical):
    assert cell(text).id == canonical


@pytest.mark.parametrize("framework", ["torch", "mxnet", "jittor", None])
def test_every_published_pair_has_an_id_that_reads_back(cell, framework):
    cells = catalog.candidates(framework)
    assert [cell(one.id) for one in cells] == list(cells)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("cuda12.1-pytorch2.4.1", "cu121-torch241"),
        ("CU121_torch241_python3.10", "cu121-torch241-py310"),
        ("cu121-troch241", "cu121-torch241"),
        ("cu121-torch24", "cu121-torch24[01]"),
    ],
)
def test_a_slip_gets_a_suggestion(text, hint):
    with pytest.raises(BadInput, match=rf"not a cell id\n  did you mean {hint}\?"):
        parse_id(text)


@pytest.mark.parametrize(
    "text",
    ["", "torch241", "cu121-", "cu121-py39-py310", "cu112-torch191-mxnet191", "cu121\n", "cu" + "1" * 5000],
)
def test_nonsense_is_refused(text):
    with pytest.raises(BadInput, match="not a cell id"):
        parse_id(text)


@given(st.from_regex(r"cu[0-9]{1,4}(-(torch|mxnet|jittor|py|gcc|nvcc|cudnn)[0-9]{1,5}){0,3}", fullmatch=True))
def test_whatever_looks_like_an_id_is_refused_or_has_a_stable_id_and_a_verdict(text):
    try:
        request = parse_id(text)
    except BadInput:
        return
    made = complete(request)
    assert complete(parse_id(made.id)).id == made.id
    assert check(made).ok == (not check(made).problems)


@pytest.mark.parametrize("text", ["cu12-torch241", "cu117-torch201-nvcc11"])
def test_a_cuda_major_alone_is_not_read_as_a_minor(text):
    with pytest.raises(BadInput, match="needs its minor version"):
        parse_id(text)
