"""The file that `save` writes: the archive of `docker save`, with the evidence before it and checksums after it."""

import gzip
import hashlib
import io
import json
import tarfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from pydantic import TypeAdapter

from imgbuild.errors import BadInput
from imgbuild.files import unreadable
from imgbuild.publish.tar_stream import END, entry, members, small_file
from imgbuild.smoke.report import Report, loads

VERSION = 1
EVIDENCE = "imgbuild-evidence.json"
CHECKSUMS = "imgbuild-checksums.json"

_MANIFEST = "manifest.json"
# An engine makes images and tags of these alone, so it can do nothing with what it gets before them.
_WITHHELD = (_MANIFEST, "index.json", "oci-layout", "repositories", EVIDENCE, CHECKSUMS)
_MOST_WITHHELD_BYTES = 16 << 20


def evidence_document(reports: Sequence[Report]) -> bytes:
    return json.dumps({"version": VERSION, "reports": [json.loads(r.dumps()) for r in reports]}, indent=2).encode()


def pack(exported: IO[bytes], reports: Sequence[Report]) -> Iterator[bytes]:
    """The pieces of the file, from an engine's archive."""
    evidence = evidence_document(reports)
    sums = {EVIDENCE: hashlib.sha256(evidence).hexdigest()}
    yield from small_file(EVIDENCE, evidence)
    for member, content in members(exported):
        yield from entry(member, _summed(member.name, content, sums))
    yield from small_file(CHECKSUMS, json.dumps(sums, indent=2).encode())
    yield END


@dataclass(frozen=True)
class _Listed:
    """An image in manifest.json."""

    Config: str
    Layers: list[str]
    RepoTags: list[str] | None = None


class Reader:
    """One pass over a file of `save` or `docker save`. It knows the reports and names once the pass is over."""

    def __init__(self, path: Path, file: io.BufferedReader) -> None:
        self._path = path
        self._file = file
        self.reports: Sequence[Report] = ()
        self.names: Sequence[str] = ()

    def for_engine(self, tag: str) -> Iterator[bytes]:
        """An archive of the image under that tag alone. Its manifest comes only if the whole file is sound."""
        try:
            yield from self._checked(tag)
        except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self._damaged(str(error)) from None
        except (KeyError, TypeError, ValueError):
            raise self._damaged("its manifest, evidence or checksums cannot be read") from None
        except OSError as error:
            raise unreadable(self._path, error) from None

    def _checked(self, tag: str) -> Iterator[bytes]:
        sums: dict[str, str] = {}
        held: dict[str, Any] = {}
        for member, content in members(self._tar()):
            name = member.name.removeprefix("./")
            if name not in _WITHHELD:
                yield from entry(member, _summed(name, content, sums))
            elif member.size > _MOST_WITHHELD_BYTES:
                raise self._damaged(f"{name} is too large")
            else:
                held[name] = json.loads(b"".join(_summed(name, content, sums)))
            if name == EVIDENCE and (version := held[name]["version"]) > VERSION:
                message = f"{self._path} has format {version}, and this imgbuild reads up to {VERSION}"
                raise BadInput(message, "upgrade imgbuild")
        self._verify(sums, held)
        if _MANIFEST not in held:
            raise self._foreign()
        listed = TypeAdapter(list[_Listed]).validate_python(held[_MANIFEST])
        if len(listed) != 1:
            raise BadInput(f"{self._path} holds {len(listed)} images, and `load` takes one", "try: docker load")
        place = f"{self._path}: {EVIDENCE}"
        self.reports = [loads(json.dumps(report), place) for report in held.get(EVIDENCE, {}).get("reports", ())]
        self.names = listed[0].RepoTags or ()
        manifest = [{"Config": listed[0].Config, "Layers": listed[0].Layers, "RepoTags": [tag]}]
        yield from small_file(_MANIFEST, json.dumps(manifest).encode())
        yield END

    def _tar(self) -> IO[bytes]:
        start = self._file.peek(tarfile.BLOCKSIZE)
        if start.startswith(b"\x1f\x8b"):
            return cast(IO[bytes], gzip.GzipFile(fileobj=self._file))
        if b"SIF_MAGIC" in start[:64]:
            raise BadInput(f"{self._path} is an Apptainer image, which needs no loading", "try: apptainer exec")
        if len(start) >= tarfile.BLOCKSIZE and start[257:262] != b"ustar":
            raise self._foreign()
        return self._file

    def _verify(self, sums: dict[str, str], held: dict[str, Any]) -> None:
        # Docker names its blobs after their content, which covers most of a file that has no checksums of ours.
        wanted = {name: name.removeprefix("blobs/sha256/") for name in sums if name.startswith("blobs/sha256/")}
        if EVIDENCE in held or CHECKSUMS in held:
            if CHECKSUMS not in held:
                raise self._damaged("it ends before its checksums")
            wanted = dict.fromkeys(sums.keys() - {CHECKSUMS}, "") | held[CHECKSUMS]
        if wrong := next((name for name in wanted if sums.get(name) != wanted[name]), None):
            raise self._damaged(f"{wrong!r} does not match its checksum")

    def _damaged(self, why: str) -> BadInput:
        return BadInput(f"{self._path} is truncated or damaged: {why}", "nothing was loaded; copy or save it again")

    def _foreign(self) -> BadInput:
        return BadInput(f"{self._path} is not a file of `imgbuild save` or `docker save`, plain or in gzip")


def _summed(name: str, content: Iterable[bytes], sums: dict[str, str]) -> Iterator[bytes]:
    checksum = hashlib.sha256()
    for piece in content:
        checksum.update(piece)
        yield piece
    sums[name] = checksum.hexdigest()
