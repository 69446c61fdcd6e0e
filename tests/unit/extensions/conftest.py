import socket
import threading
from http.server import ThreadingHTTPServer

import pytest


@pytest.fixture
def write(tmp_path):
    """Writes {name: text or bytes} under a folder, and returns the folder."""

    def write(files, folder="project"):
        for name, content in files.items():
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / folder

    return write


@pytest.fixture
def serve(monkeypatch):
    """Serves a request handler on loopback, and returns its host and port."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def serve(handler, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"127.0.0.1:{server.server_port}"

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def dead_port(monkeypatch):
    """A socket of our own that refuses connections, or, after listen(), never answers."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        yield port
