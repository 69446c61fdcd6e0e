"""Runs work side by side, in threads that an interrupt does not have to wait for."""

import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_TO_CLEAN_UP = 10


def side_by_side(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int, cancel: threading.Event
) -> Iterator[Result]:
    """Results as they come. Python joins an executor's threads at exit, even one that waits on a dead mirror."""
    waiting, ended = queue.SimpleQueue[Item](), queue.SimpleQueue[Result | BaseException]()
    for item in items:
        waiting.put(item)

    def serve() -> None:
        with suppress(queue.Empty):
            while not cancel.is_set():
                item = waiting.get_nowait()
                try:
                    ended.put(work(item))
                except BaseException as error:
                    ended.put(error)

    threads = [threading.Thread(target=serve, daemon=True) for _ in items[:jobs]]
    for thread in threads:
        thread.start()
    try:
        for _ in items:
            if isinstance(result := ended.get(), BaseException):
                raise result
            yield result
    except BaseException:
        cancel.set()
        deadline = time.monotonic() + _SECONDS_TO_CLEAN_UP
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))
        raise
