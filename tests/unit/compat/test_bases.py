import pytest

from imgbuild.compat.bases import describe


@pytest.mark.parametrize(
    ("reference", "glibc", "cuda", "cudnn"),
    [
        ("debian:12.5-slim", "2.36", None, None),
        ("example.org:5000/library/debian:trixie-20250811", "2.41", None, None),
        ("ubuntu:jammy@sha256:" + "0" * 64, "2.35", None, None),
        ("debian:120", None, None, None),
        ("debian", None, None, None),
        ("nvidia/cuda:11.3.1-cudnn8-devel-ubuntu20.04", "2.31", "11.3", "8"),
        ("example.org/mirror/nvidia/cuda:12.8.1-cudnn-devel-ubuntu24.04", "2.39", "12.8", "9"),
        ("nvidia/cuda:10.2-devel", None, "10.2", None),
        ("example.org/cuda:12.1.1-devel-ubuntu22.04", None, None, None),
    ],
)
def test_what_a_name_tells(reference, glibc, cuda, cudnn):
    base = describe(reference)
    assert (base.glibc, base.cuda, base.cudnn, base.has_apt) == (glibc, cuda, cudnn, True)


@pytest.mark.parametrize("reference", ["rockylinux:9", "python:3.12-alpine3.20", "nvidia/cuda:12.1.1-devel-ubi8"])
def test_other_distributions(reference):
    assert not describe(reference).has_apt
