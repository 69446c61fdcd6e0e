"""A container's standard streams."""

import socket
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from imgbuild.engine.connect import Engine

STDOUT, STDERR = 1, 2
_HEADER = struct.Struct(">BxxxL")
_CHUNK = 1 << 16


class Streams:
    """Attach before the container starts, or its first output is lost."""

    def __init__(self, engine: Engine, container: str, *, stdin: bool = False, tty: bool = False) -> None:
        self._tty = tty
        self._api = engine.new_api()
        wanted = {"stream": 1, "stdout": 1, "stderr": 1, "stdin": int(stdin)}
        # docker-py gives a TLS socket as it is, and a file over any other.
        self._handle: Any = self._api.attach_socket(container, wanted)
        self._socket: socket.socket = getattr(self._handle, "_sock", self._handle)
        self._socket.settimeout(None)

    def output(self) -> Iterator[tuple[int, bytes]]:
        """STDOUT or STDERR, and some bytes of it, until the container ends or the connection breaks."""
        if self._tty:  # a terminal has one stream, and no frames
            while chunk := self._receive(_CHUNK):
                yield STDOUT, chunk
            return
        while len(header := self._receive_exactly(_HEADER.size)) == _HEADER.size:
            stream, length = _HEADER.unpack(header)
            yield (STDOUT if stream == STDOUT else STDERR), self._receive_exactly(length)

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def end_input(self) -> None:
        # SSLSocket's own shutdown would stop decrypting the other direction.
        socket.socket.shutdown(self._socket, socket.SHUT_WR)

    def close(self) -> None:
        """Also wakes a thread that is reading."""
        with suppress(OSError):
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)
        self._handle._response.close()
        self._api.close()

    def _receive(self, size: int) -> bytes:
        try:
            return self._socket.recv(size)
        except (OSError, ValueError):  # waiting for the container then tells whether the engine is gone
            return b""

    def _receive_exactly(self, size: int) -> bytes:
        data = b""
        while len(data) < size and (chunk := self._receive(size - len(data))):
            data += chunk
        return data
