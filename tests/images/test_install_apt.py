"""install-apt in its two halves, on a base whose only source is a folder of its own."""

import threading

import pytest

from imgbuild.cell import DEFAULT_BASE
from imgbuild.engine import buildkit, images
from imgbuild.engine.archives import packed
from imgbuild.engine.base import ensure_base
from imgbuild.engine.containers import run_job
from imgbuild.files import shipped

REPOSITORY = r"""
mkdir -p /repository /tmp/tiny/DEBIAN && cd /repository
printf 'Package: tiny\nVersion: 1:1\nArchitecture: all\nMaintainer: none\nDescription: none\n' > Packages
cp Packages /tmp/tiny/DEBIAN/control && dpkg-deb --build /tmp/tiny tiny.deb
printf 'Filename: ./tiny.deb\nSize: %s\nSHA256: %.64s\n' "$(stat -c%s tiny.deb)" "$(sha256sum tiny.deb)" >> Packages
rm -f /etc/apt/sources.list.d/*
echo 'deb [trusted=yes] file:/repository ./' > /etc/apt/sources.list
"""
DOCKERFILE = """
FROM {base} AS offline
COPY . /imgbuild
RUN sh -e /imgbuild/repository.sh
FROM offline AS fetch
RUN /imgbuild/install-apt --fetch {package}
FROM offline
RUN --mount=type=bind,from=fetch,source=/apt,target=/fetched /imgbuild/install-apt --from /fetched
"""


@pytest.mark.parametrize("package", ["tiny", "bash"], ids=["new", "there-already"])
def test_what_one_stage_fetched_another_installs(engine, package):
    files = {
        "Dockerfile": DOCKERFILE.format(base=ensure_base(engine, DEFAULT_BASE, "never", print), package=package),
        "install-apt": (shipped() / "dockerfiles/scripts/install-apt").read_text(),
        "repository.sh": REPOSITORY,
        "host/env": "export NETWORK_TIMEOUT=5\n",
    }
    with packed({name: text.encode() for name, text in files.items()}) as context:
        built = buildkit.build(engine, buildkit.BuildJob(context), print, threading.Event())
    try:
        assert "Status: install ok installed" in run_job(engine, built, ["dpkg", "--status", package]).stdout
    finally:
        images.remove(engine, images.find(engine, built))
