import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from published import CELL, made_up_report

from imgbuild.errors import BadInput, Unavailable
from imgbuild.matrix.select import select
from imgbuild.publish.evidence import add_evidence, evidence_tag, read_evidence
from imgbuild.publish.registry import OCI_MANIFEST, Manifest, Registry, RemoteImage

pytest_plugins = ["registries"]

IMAGE = RemoteImage(Manifest(OCI_MANIFEST, b"{}"), "0" * 64, {"org.imgbuild.cell": CELL}, 0)


@pytest.fixture
def remote(own_registry):
    return Registry(own_registry.new_repository(), push=True)


@pytest.fixture
def cell():
    return select(cells=[CELL]).cells[0]


def test_writers_at_once_lose_no_report(remote, cell):
    reports = [made_up_report(cell, gpu=f"GPU {number}") for number in range(3)]
    add_evidence(remote, IMAGE.digest, [made_up_report(cell, "1" * 64)], b"first")

    def add(report):
        add_evidence(Registry(remote.repository, push=True), IMAGE.digest, [report], b"later")

    with ThreadPoolExecutor() as pool:
        list(pool.map(add, reports))
    assert sorted(read_evidence(remote, IMAGE).reports, key=lambda report: report.gpu) == reports
    files = json.loads(remote.manifest(evidence_tag(IMAGE.digest)).content)["layers"]
    assert len(files) == 5
    assert remote.blob(files[0]["digest"]) == b"first"


@pytest.mark.parametrize(
    ("annotations", "error", "words"),
    [
        ({"org.imgbuild.format": "2"}, BadInput, "upgrade imgbuild"),
        ({}, Unavailable, "not imgbuild's evidence"),
    ],
)
def test_evidence_that_cannot_be_read_is_not_replaced(remote, cell, annotations, error, words):
    add_evidence(remote, IMAGE.digest, [], b"bill")
    tag = evidence_tag(IMAGE.digest)
    body = json.loads(remote.manifest(tag).content) | {"annotations": annotations}
    remote.put_manifest(tag, changed := Manifest(OCI_MANIFEST, json.dumps(body).encode()))
    with pytest.raises(error, match=words):
        add_evidence(remote, IMAGE.digest, [made_up_report(cell)], b"bill")
    assert remote.manifest(tag) == changed
    with pytest.raises(Unavailable, match="not an image"):
        remote.image(tag)
