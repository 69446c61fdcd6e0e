"""Lets one imgbuild at a time do something."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from imgbuild.errors import BadInput


@contextmanager
def turn(path: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """The kernel frees the lock when its holder dies, so there are no stale ones."""
    lock = FileLock(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0.5)
    except Timeout:
        on_wait()
        lock.acquire()
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()
