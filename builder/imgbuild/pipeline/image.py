"""Has the engine build a plan's context, and says why where it cannot."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from imgbuild.cell import Cell
from imgbuild.engine import buildkit, images
from imgbuild.engine.archives import packed
from imgbuild.engine.base import ensure_base, unpullable
from imgbuild.engine.connect import Engine
from imgbuild.engine.emulation import require_platform
from imgbuild.engine.file_locks import exclusive, is_taken
from imgbuild.engine.images import Image
from imgbuild.errors import BadInput, Failed, Unavailable
from imgbuild.extensions.fetch import project_folder
from imgbuild.extensions.fetched import Fetched
from imgbuild.extensions.metadata import declared
from imgbuild.extensions.scan import scan
from imgbuild.files import cache_dir, data_dir, write_atomically
from imgbuild.lock.mirrors import find_mirrors
from imgbuild.network import proxies
from imgbuild.pipeline.context import build_arguments, fetch_sources, gather
from imgbuild.pipeline.failures import explained, passing_fault
from imgbuild.pipeline.plan import Plan
from imgbuild.pipeline.podman_cache import stamped
from imgbuild.pipeline.progress import Log, Watcher
from imgbuild.project.tree import sha256
from imgbuild.recipe.model import Source
from imgbuild.render.context import render
from imgbuild.settings import Settings, is_local

_Result = TypeVar("_Result")
_PAUSES = (5.0, 30.0)  # seconds before each further attempt, in which the finished steps come from the cache
_LOOPBACK = re.compile(r"(^|//|@)(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(/|$)")


@dataclass(frozen=True)
class BuildSession:
    """What all the cells of one command share."""

    engine: Engine
    settings: Settings
    watcher: Watcher = field(default_factory=Watcher)
    no_cache: bool = False
    cancel: threading.Event = field(default_factory=threading.Event)
    side_by_side: bool = False


def building(session: BuildSession, plan: Plan) -> AbstractContextManager[None]:
    """The lock on a cell, held from before an image is built until it has its tags."""

    def waiting() -> None:
        session.watcher.note(plan.cell.id, "waiting for another imgbuild that builds this cell")

    return exclusive(cache_dir() / "builds" / f"{plan.inputs}.lock", waiting, session.cancel)


def any_building() -> bool:
    return any(map(is_taken, (cache_dir() / "builds").glob("*.lock")))


@contextmanager
def open_log(session: BuildSession, plan: Plan) -> Iterator[Log]:
    path = data_dir() / "logs" / f"{plan.cell.id}-{time.strftime('%Y%m%d-%H%M%S')}.log"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        yield Log(plan.cell.id, path, file, session.watcher, plan.recipe.steps)


def base_for(session: BuildSession, plan: Plan) -> str:
    def notify(message: str) -> None:
        session.watcher.note(plan.cell.id, message)

    engine, platform, mirror = session.engine, plan.cell.platform, find_mirrors(session.settings).debian_mirror
    require_platform(engine, platform)
    if platform.oci != engine.platform:
        notify(f"the engine is {engine.platform}, so {platform.oci} is emulated, which is many times slower")
        notify("if checks crash, try a newer emulator: arm64's torch crashes under QEMU 7.2, and imports under 10.0")
    return ensure_base(engine, plan.cell.base, session.settings.pull, notify, mirror, platform)


def build_image(
    session: BuildSession, plan: Plan, base: str, log: Log, fetched: Mapping[Source, Fetched] | None = None
) -> Image:
    """Builds the plan's image, and gives it no tag. Its sources are fetched unless they are given."""
    engine, settings, recipe = session.engine, session.settings, plan.recipe
    fetched = fetched or _outlasting(session, plan, lambda: fetch_sources(recipe, settings))
    for notice in settings.notices:
        session.watcher.note(plan.cell.id, notice)
    for message in (*_warnings(plan.cell, fetched), *_new_certificates(settings)):
        session.watcher.warning(plan.cell.id, message)
    files = _outlasting(session, plan, lambda: gather(recipe, fetched, settings, no_cache=session.no_cache))
    if engine.podman:
        files["Dockerfile"] = render(stamped(recipe, files))["Dockerfile"]
    with packed(files) as context, unpullable(engine, base) as local_base:
        arguments = build_arguments(local_base, settings)
        job = buildkit.BuildJob(
            context,
            arguments,
            session.no_cache,
            _network(session),
            session.side_by_side,
            platform=plan.cell.platform.oci,
        )
        if is_local(plan.repository):  # compressing takes longer than all the steps, and `push` can do it later
            job = replace(job, compression="uncompressed")
        built = _outlasting(session, plan, lambda: _attempt(session, plan, job, log))
    if image := images.find(engine, built):
        return image
    raise Failed(f"{plan.cell.id}: the image was removed as soon as it was built")


def _attempt(session: BuildSession, plan: Plan, job: buildkit.BuildJob, log: Log) -> str:
    log.start_again()
    job.context.seek(0)
    try:
        return buildkit.build(session.engine, job, log, session.cancel)
    except buildkit.BuildFailed as failed:
        log.write(f"ERROR: {failed}")
        raise explained(plan.cell.id, failed, log) from None


def _outlasting(session: BuildSession, plan: Plan, attempt: Callable[[], _Result]) -> _Result:
    """Tries again where a mirror falters."""
    for number, longest in enumerate(_PAUSES, 2):
        try:
            return attempt()
        except Unavailable as error:
            if not (fault := passing_fault(error)):
                raise
            pause = min(longest, session.settings.stall_seconds)
            session.watcher.note(plan.cell.id, f"{fault}; trying again in {pause:g} s (attempt {number})")
            if session.cancel.wait(pause):
                raise
    return attempt()


def _network(session: BuildSession) -> str | None:
    """The network that a build needs. Behind a bridge, a mirror at localhost would be the build's own container."""
    mirrors = find_mirrors(session.settings)
    urls = [mirrors.pypi_index, mirrors.torch_index, mirrors.conda_channel, mirrors.debian_mirror]
    if folder := next((url for url in urls if url and url.startswith("file:")), None):
        raise BadInput(f"a build cannot see the mirror {folder}", "serve that folder over HTTP")
    urls += [url for name, url in proxies().items() if name.lower() != "no_proxy"]
    on_loopback = any(url and _LOOPBACK.search(url) for url in urls)
    return "host" if on_loopback and session.engine.local else None


def _warnings(cell: Cell, fetched: Mapping[Source, Fetched]) -> Iterator[str]:
    for source, tree in fetched.items():
        if source.compiled and source.listed:
            extension = source.extension
            found = scan(project_folder(tree, extension), cell, tree.root)
            left = [warning for warning in found if not (extension.fix_flags and warning.cured_by_fix_flags)]
            said = declared(tree, extension).warnings
            yield from (f"{source.name}: {warning}" for warning in (*said, *left))
            yield from tree.warnings


def _new_certificates(settings: Settings) -> Iterator[str]:
    """The steps mount the CA bundle, so the engine reuses no layer that was built with another."""
    bundle, record = find_mirrors(settings).ca_bundle, cache_dir() / "ca-bundle.sha256"
    now = sha256(bundle) if bundle else ""
    if record.is_file() and record.read_text() != now:
        yield f"the CA bundle ({bundle or 'none'}) differs from that of the last build, so layers may be built again"
    write_atomically(record, now)
