import pytest

from imgbuild.compat.distance import distance, home
from imgbuild.compat.versions import dotted


@pytest.mark.parametrize(
    ("subject", "wanted", "nearest_first"),
    [
        ("torch", "1.13.1", ["1.13.1", "1.13.0", "2.0.1", "2.0.0", "1.11.0"]),
        ("torch", "2.1", ["2.1.2", "2.1.0", "2.2.2"]),
        ("torch", "3.0.0", ["2.16.0", "2.4.1"]),
        ("cuda", "12.7", ["12.8", "12.4", "11.8"]),
        ("python", "3.9", ["3.9", "3.10", "3.7"]),
    ],
)
def test_versions_sort_by_distance(subject, wanted, nearest_first):
    distances = [distance(subject, version, wanted) for version in nearest_first]
    assert distances == sorted(set(distances))


def test_home_is_the_named_release_or_the_newest():
    assert [home(subject) for subject in ("cuda", "torch", "mxnet")] == ["12.1", "2.4.1", "1.9.1"]


def test_the_last_digit_of_a_tag_is_the_minor():
    assert [dotted(digits) for digits in ("92", "102", "121")] == ["9.2", "10.2", "12.1"]
