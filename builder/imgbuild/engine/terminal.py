"""Ties a running container to this process's input, output, terminal and signals."""

import os
import select
import signal
import termios
import threading
import tty
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from imgbuild.engine.connect import Engine
from imgbuild.engine.failures import translated
from imgbuild.engine.streams import Streams
from imgbuild.errors import Failed, ImgbuildError

BROKEN_PIPE = 128 + signal.SIGPIPE
_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_PATIENCE = 3  # the third signal to end kills a command that ignored the others


@contextmanager
def attached(engine: Engine, container: str, streams: Streams, stdin: int, screen: int | None) -> Iterator[None]:
    """Passes input and signals on. `screen` is the terminal, if the container has one."""
    with ExitStack() as stack:
        forward = _forwarder(engine, container)
        for number in (*_ENDING, signal.SIGUSR1, signal.SIGUSR2):
            stack.enter_context(_handled(number, forward))
        if screen is not None:
            stack.enter_context(_raw(stdin))
            stack.enter_context(_handled(signal.SIGWINCH, lambda _: _resize(engine, container, screen)))
            _resize(engine, container, screen)
        done = threading.Event()
        stack.callback(done.set)
        threading.Thread(target=_copy_input, args=(stdin, streams, done), daemon=True).start()
        yield


def copy_output(streams: Streams, targets: Mapping[int, int]) -> bool:
    """Writes each stream to its file descriptor. False if a reader went away, as `head` does."""
    for stream, chunk in streams.output():
        while chunk:
            try:
                chunk = chunk[os.write(targets[stream], chunk) :]
            except BlockingIOError:
                select.select([], [targets[stream]], [])
            except BrokenPipeError:
                return False
            except OSError as error:
                raise Failed(f"cannot write the command's output: {error.strerror}") from error
    return True


def _copy_input(stdin: int, streams: Streams, done: threading.Event) -> None:
    with suppress(OSError, ValueError):  # there is no input, or the command has stopped reading
        while not done.is_set():
            if select.select([stdin], [], [], 0.1)[0]:
                if _in_background(stdin):  # reading the terminal now would suspend this process
                    done.wait(0.1)
                elif chunk := os.read(stdin, 1 << 16):
                    streams.send(chunk)
                else:
                    break
    with suppress(OSError, ValueError):
        streams.end_input()


def _in_background(descriptor: int) -> bool:
    try:
        return os.tcgetpgrp(descriptor) not in (0, os.getpgrp())
    except OSError:
        return False


def _forwarder(engine: Engine, container: str) -> Callable[[int], None]:
    endings = 0

    def forward(number: int) -> None:
        nonlocal endings
        endings += number in _ENDING
        if endings >= _PATIENCE:
            raise KeyboardInterrupt
        with suppress(ImgbuildError), translated("passing a signal on"), engine.new_api(5) as api:
            api.kill(container, signal.Signals(number).name)

    return forward


def _resize(engine: Engine, container: str, screen: int) -> None:
    with suppress(ImgbuildError, OSError), translated("resizing the terminal"), engine.new_api(5) as api:
        size = os.get_terminal_size(screen)
        api.resize(container, height=size.lines, width=size.columns)


@contextmanager
def _handled(number: int, handler: Callable[[int], None]) -> Iterator[None]:
    # Only the main thread may set handlers, and what nohup ignores stays ignored.
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(number) == signal.SIG_IGN:
        yield
        return
    before = signal.signal(number, lambda received, _: handler(received))
    try:
        yield
    finally:
        signal.signal(number, before)


@contextmanager
def _raw(terminal: int) -> Iterator[None]:
    before = termios.tcgetattr(terminal)
    tty.setraw(terminal, termios.TCSANOW)  # the default would drop what was typed ahead
    try:
        yield
    finally:
        with suppress(termios.error):  # the terminal hung up
            termios.tcsetattr(terminal, termios.TCSADRAIN, before)
