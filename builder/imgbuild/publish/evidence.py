"""An image's smoke reports and SBOM in the registry: an OCI artifact, under a tag made of its digest."""

import json
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from imgbuild import labels
from imgbuild.errors import BadInput, Unavailable
from imgbuild.publish import sbom
from imgbuild.publish.proof import Proof, about, proof_of
from imgbuild.publish.registry import OCI_MANIFEST, Manifest, Registry, RemoteImage, digest_of
from imgbuild.smoke.report import Report, loads

VERSION = 1
ARTIFACT_TYPE = "application/vnd.imgbuild.evidence.v1"
REPORT_TYPE = "application/vnd.imgbuild.report.v1+json"

_ATTEMPTS = 8
_EMPTY = b"{}"

Descriptor = dict[str, Any]


@dataclass(frozen=True)
class Evidence:
    """What a registry holds about one image."""

    reports: tuple[Report, ...]
    proof: Proof
    has_sbom: bool


def evidence_tag(digest: str) -> str:
    # The bare sha256-HEX is taken: signatures use it where a registry has no referrers API.
    return f"{digest.replace(':', '-')}.evidence"


def read_evidence(registry: Registry, image: RemoteImage) -> Evidence:
    """Fetches an image's evidence. Reports of another image are left out, whoever put them there."""
    files = _files(registry, image.digest)
    place = f"{registry.repository}:{evidence_tag(image.digest)}"
    found = [loads(registry.blob(file["digest"]), place) for file in files if file["mediaType"] == REPORT_TYPE]
    cell = image.labels.get(labels.CELL, "")
    has_sbom = any(file["mediaType"] == sbom.MEDIA_TYPE for file in files)
    return Evidence(tuple(about(cell, image.key, found)), proof_of(cell, image.key, found), has_sbom)


def add_evidence(registry: Registry, digest: str, reports: Sequence[Report], bill: bytes) -> None:
    """Adds reports and an SBOM to an image's evidence. Whatever is there stays, the first SBOM included."""
    contents = [report.dumps().encode() for report in reports]
    ours = [_file(sbom.MEDIA_TYPE, bill, "sbom.cdx.json")]
    ours += [_file(REPORT_TYPE, content, f"report-{digest_of(content)[7:19]}.json") for content in contents]
    for content in (_EMPTY, bill, *contents):
        registry.put_blob(content)
    for _ in range(_ATTEMPTS):
        started = time.monotonic()
        files = _files(registry, digest)
        missing = [file for file in ours if _title(file) not in map(_title, files)]
        if not missing:
            return
        registry.put_manifest(evidence_tag(digest), _manifest(digest, [*files, *missing]))
        # Registries have no compare-and-swap. Let anyone who read before this write finish; look again.
        time.sleep(min(5.0, 0.2 + 3 * (time.monotonic() - started)) * random.uniform(1, 1.5))
    raise Unavailable(f"others keep replacing {registry.repository}:{evidence_tag(digest)}", "push again")


def _file(media_type: str, content: bytes, title: str) -> Descriptor:
    return {**_descriptor(media_type, content), "annotations": {"org.opencontainers.image.title": title}}


def _descriptor(media_type: str, content: bytes) -> Descriptor:
    return {"mediaType": media_type, "digest": digest_of(content), "size": len(content)}


def _title(file: Descriptor) -> object:
    return file.get("annotations", {}).get("org.opencontainers.image.title")


def _manifest(digest: str, files: list[Descriptor]) -> Manifest:
    body = {
        "schemaVersion": 2,
        "mediaType": OCI_MANIFEST,
        "artifactType": ARTIFACT_TYPE,
        "config": _descriptor("application/vnd.oci.empty.v1+json", _EMPTY),
        "layers": files,
        "annotations": {labels.FORMAT: str(VERSION), "org.imgbuild.subject": digest},
    }
    return Manifest(OCI_MANIFEST, json.dumps(body).encode())


def _files(registry: Registry, digest: str) -> list[Descriptor]:
    manifest = registry.manifest(evidence_tag(digest))
    if manifest is None:
        return []
    place = f"{registry.repository}:{evidence_tag(digest)}"
    try:
        body = json.loads(manifest.content)
        if (version := int(body["annotations"][labels.FORMAT])) > VERSION:
            message = f"{place}: this evidence has format {version}, and this imgbuild reads up to {VERSION}"
            raise BadInput(message, "upgrade imgbuild")
        return [{**file, "mediaType": file["mediaType"], "digest": file["digest"]} for file in body["layers"]]
    except (KeyError, TypeError, ValueError):
        raise Unavailable(f"{place} is not imgbuild's evidence", "delete that tag, and push again") from None
