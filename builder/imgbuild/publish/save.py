"""Writes a cell's image and its evidence to a file, which appears whole or not at all."""

import os
import tarfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from imgbuild.engine.connect import Engine
from imgbuild.engine.failures import engine_lost
from imgbuild.engine.image_streams import exported
from imgbuild.engine.images import Image
from imgbuild.errors import BadInput, Failed
from imgbuild.pipeline.smoke import Subject
from imgbuild.publish import apptainer
from imgbuild.publish.handover import Handover, OnBytes
from imgbuild.publish.image_file import evidence_document, pack
from imgbuild.publish.proof import about, proof_of
from imgbuild.smoke import store
from imgbuild.smoke.report import Report

_GZIP = (".gz", ".tgz")
_OTHER_COMPRESSION = (".xz", ".txz", ".zst", ".bz2", ".lz4", ".zip", ".7z")


def save_image(engine: Engine, subject: Subject, out: Path, on_bytes: OnBytes) -> Handover:
    """Saves an image, in the format that the file's name asks for."""
    cell, image, suffix = subject.cell.id, subject.image, out.suffix.lower()
    target = _target(out)
    program = apptainer.require_apptainer() if suffix == ".sif" else None
    reports = about(cell, image.key, store.reports(image.key))
    pieces = _pieces(engine, image, reports, on_bytes)
    try:
        with TemporaryDirectory(".partial", ".imgbuild-", target.parent) as folder:
            partial = Path(folder, "image")
            if program:
                with TemporaryDirectory(prefix="imgbuild-", dir=os.environ.get("APPTAINER_TMPDIR") or folder) as work:
                    _write(archive := Path(work, "image.tar").absolute(), pieces)
                    on_bytes("converting with Apptainer", 0, None)
                    apptainer.convert(program, archive, evidence_document(reports), partial)
            else:
                _write(partial, _gzipped(pieces) if suffix in _GZIP else pieces)
            # A network drive or a USB stick may report only now that it is full.
            with partial.open("rb") as file:
                os.fsync(file)
            partial.replace(target)
    except OSError as error:
        size = f"the image has {image.size_bytes / 1e9:.2f} GB"
        raise Failed(f"cannot write {out}: {error.strerror}", f"nothing was changed; {size}") from None
    return Handover(cell, subject.reference, out, target.stat().st_size, proof_of(cell, image.key, reports))


def _target(out: Path) -> Path:
    """The file to replace, behind any link."""
    target = Path(os.path.realpath(out))
    if str(out) == "-" or (out.exists() and not out.is_file()):
        raise BadInput(f"--out {out} is not a plain file", "for example: --out cell.tar")
    if not target.parent.is_dir():
        raise BadInput(f"cannot write {out}: there is no folder {target.parent}")
    if out.suffix.lower() in _OTHER_COMPRESSION:
        raise BadInput(f"--out {out}: imgbuild writes no {out.suffix} files", "name it .tar, .tar.gz or .sif")
    return target


def _pieces(engine: Engine, image: Image, reports: Sequence[Report], on_bytes: OnBytes) -> Iterator[bytes]:
    on_bytes("waiting for the engine to pack the image", 0, None)
    done = 0
    with exported(engine, image.tags) as archive:
        try:
            for piece in pack(archive, reports):
                yield piece
                done += len(piece)
                on_bytes("saving", done, max(done, image.size_bytes))
        except tarfile.TarError as error:
            raise engine_lost(f"saving {image.tags[0]}", str(error)) from None


def _gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    # The fastest level: a higher one takes several times as long, for a tenth less.
    compressor = zlib.compressobj(1, zlib.DEFLATED, 16 + zlib.MAX_WBITS)
    yield from map(compressor.compress, pieces)
    yield compressor.flush()


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(pieces)
