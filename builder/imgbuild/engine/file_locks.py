"""Lets one imgbuild at a time do something."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from imgbuild.errors import BadInput, Failed


@contextmanager
def exclusive(path: Path, on_wait: Callable[[], None], cancel: threading.Event | None = None) -> Iterator[None]:
    """The kernel frees the lock when its holder dies, so there are no stale ones."""
    lock = FileLock(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0.5)
    except Timeout:
        on_wait()
        while not lock.is_locked:
            if cancel and cancel.is_set():
                raise Failed("interrupted") from None
            with suppress(Timeout):
                lock.acquire(timeout=0.5)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


def is_taken(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True
