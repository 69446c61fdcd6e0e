"""Takes an image and its evidence from a file, and gives it the tags that it has a right to here."""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from imgbuild import labels
from imgbuild.engine import images
from imgbuild.engine.connect import Engine
from imgbuild.engine.image_streams import loaded
from imgbuild.engine.images import Image
from imgbuild.errors import BadInput
from imgbuild.files import unreadable, write_atomically
from imgbuild.lock import model
from imgbuild.lock.inputs import changes
from imgbuild.lock.store import inspect
from imgbuild.matrix.select import Selection
from imgbuild.pipeline.plan import Plan, plan_locked
from imgbuild.pipeline.tags import give_tags, local_image, untested_tag
from imgbuild.publish.handover import Handover, OnBytes
from imgbuild.publish.image_file import Reader
from imgbuild.publish.proof import about, proof_of
from imgbuild.publish.pull import require_format
from imgbuild.smoke import store

# Selects the cell of an id from the user's matrix, or any cell for None.
Select = Callable[[str | None], Selection]


def load_image(engine: Engine, path: Path, select: Select, on_bytes: OnBytes) -> Handover:
    """Loads a file of `save` or `docker save`. It needs no network, and no matrix that lists the cell."""
    repository = select(None).repository
    with _opened(path) as file:
        reader, size = Reader(path, file), os.fstat(file.fileno()).st_size

        def pieces(tag: str) -> Iterator[bytes]:
            for piece in reader.for_engine(tag):
                on_bytes("loading", file.tell() if size else 0, size or None)
                yield piece
            on_bytes("waiting for the engine to unpack the image", 0, None)

        with loaded(engine, pieces, f"loading {path}") as image:
            cell, input_tag = _identity(path, image, reader.names, repository)
            for report in about(cell, image.key, reader.reports):
                store.save(report)
            proof = proof_of(cell, image.key, store.reports(image.key))
            try:
                plan = _matching_plan(engine, select(cell), image)
            except BadInput as error:
                # The input tag is no other image's, and `build` finds it in any project whose cell has these inputs.
                reference = f"{repository}:{input_tag}"
                images.tag(engine, image, reference)
                notes = [f"{error.message}; `build` and `run` use the image only with the sender's matrix and locks"]
            else:
                reference, notes = _tag(engine, plan, image, passed=proof.passed)
    return Handover(cell, reference, path, size, proof, tuple(notes))


def _opened(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise unreadable(path, error) from None


def _identity(path: Path, image: Image, names: Sequence[str], repository: str) -> tuple[str, str]:
    """The image's cell and input tag. An image that was built on top of a cell has its labels, but not its names."""
    cell = image.labels.get(labels.CELL, "")
    input_tag = f"{cell}-{image.labels.get(labels.INPUTS, '')[:16]}"
    own = images.familiar(f"{repository}:{cell}")
    if not cell or not any(name.endswith(f":{input_tag}") or images.familiar(name) == own for name in names):
        raise BadInput(
            f"{path} holds {', '.join(map(repr, names)) or 'an image with no name'}, which is no cell's own image",
            "make the file with `imgbuild save`, or read this one with `docker load`",
        )
    require_format(f"the image in {path}", image.labels)
    return cell, input_tag


def _matching_plan(engine: Engine, selection: Selection, image: Image) -> Plan:
    """The local plan that made this image. A cell that has no lock yet takes the image's."""
    cell = selection.only()
    stored = inspect(selection, cell)
    lock = stored.lock
    if not lock and (content := images.read_file(engine, image, "/etc/imgbuild/lock.json")):
        lock = model.loads(content, "/etc/imgbuild/lock.json in the image")
    if not lock or any(changes(lock, cell)) or lock.digest != image.labels.get(labels.LOCK):
        raise BadInput(f"the image was built from another lock than {cell.id} has here")
    plan = plan_locked(cell, lock, selection.repository)
    if plan.inputs != image.labels[labels.INPUTS]:
        raise BadInput(f"the image was built from other settings than {cell.id} has here, or by another imgbuild")
    if not stored.lock:
        write_atomically(stored.path, lock.dumps())
    return plan


def _tag(engine: Engine, plan: Plan, image: Image, *, passed: bool) -> tuple[str, list[str]]:
    twin = local_image(engine, plan)
    if not passed and twin and proof_of(plan.cell.id, twin.key, store.reports(twin.key)).passed:
        images.tag(engine, image, reference := plan.reference(untested_tag(plan)))
        return reference, ["a tested image of the same inputs keeps the cell's tags"]
    give_tags(engine, plan, image, tested=passed)
    return plan.image, []
