import pytest
from hypothesis import given
from hypothesis import strategies as st

from imgbuild.project import specs, tags


@pytest.mark.parametrize(
    ("text", "spec"),
    [
        ("^0.0.3", ">=0.0.3,<0.0.4"),
        ("^0.15", ">=0.15,<0.16"),
        ("~2", ">=2,<3"),
        ("2.1.x", "==2.1.*"),
        (">= 1.8.* < 2", ">=1.8,<2"),
        ("^1.13 || ^2.1", ">=1.13,<2 || >=2.1,<3"),
        ("==2.1.0.dev20230819+cu121", "==2.1.0.dev20230819"),
        ("*", ""),
    ],
)
def test_parse(text, spec):
    assert specs.parse(text) == spec


@pytest.mark.parametrize("text", ["latest", ">=", "1..2", "~=2", "2.4; rm"])
def test_what_is_no_range_is_refused(text):
    with pytest.raises(ValueError):
        specs.parse(text)


def test_ranges_are_compared_exactly():
    assert specs.overlap(">=2.2a0", "<2.2b0")
    assert specs.intersect("==3.10.*", ">=3.10") == "==3.10.*"
    assert specs.enclosing(">=1.13,<2 || >=2.1,<3") == ">=1.13,<3"


VERSIONS = [f"{a}.{b}.{c}" for a in (1, 2) for b in range(3) for c in range(3)]
CLAUSES = st.builds(str.__add__, st.sampled_from(["==", "!=", ">=", ">", "<", "<=", "~="]), st.sampled_from(VERSIONS))
RANGES = st.lists(CLAUSES, min_size=1, max_size=2).map(",".join)


@given(RANGES, RANGES)
def test_an_intersection_allows_what_both_allow(first, second):
    both = [version for version in VERSIONS if specs.allows(first, version) and specs.allows(second, version)]
    if specs.overlap(first, second):
        assert [version for version in VERSIONS if specs.allows(specs.intersect(first, second), version)] == both
    else:
        assert both == []


@pytest.mark.parametrize(
    ("text", "cuda", "torch"),
    [
        ("pt113cu117", "==11.7.*", "==1.13.*"),
        ("pt210cu128", "==12.8.*", "==2.10.*"),
        ("py38_cu113_pyt1110", "==11.3.*", "==1.11.0"),
        ("torch210cu121", "==12.1.*", "==2.1.0"),
        ("cu12torch2.4cxx11abiFALSE", ">=12.0,<13", "==2.4.*"),
        ("torch-1.4.0%2Bcu92", "==9.2.*", "==1.4.0"),
        ("cuda11.cudnn86", ">=11.0,<12", ""),
        ("icu120-crypt21", "", ""),
    ],
)
def test_tags(text, cuda, torch):
    assert (tags.cuda_in(text), tags.torch_in(text)) == (cuda, torch)
