"""Reaches an ssh:// engine as the docker command does: through ssh, with the user's own configuration.

docker-py's transport reads from a pipe, which has no timeout and cannot be closed in one direction. Here
ssh sits at the other end of a socket pair, so the engine behaves like one on a local socket.
"""

import socket
import subprocess
import threading
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import urllib3
from requests.adapters import BaseAdapter, HTTPAdapter


def ssh_command(address: str) -> list[str]:
    url = urlsplit(address)
    user = ["-l", url.username] if url.username else []
    port = ["-p", str(url.port)] if url.port else []
    return ["ssh", *user, *port, "-T", "--", url.hostname or "", "docker", "system", "dial-stdio"]


def ssh_adapter(address: str) -> BaseAdapter:
    class Connection(urllib3.connection.HTTPConnection):
        def connect(self) -> None:
            self.sock = _dial(ssh_command(address))
            self.sock.settimeout(self.timeout)

    class Pool(urllib3.HTTPConnectionPool):
        ConnectionCls = Connection

    pool = Pool("localhost", maxsize=8)

    class Adapter(HTTPAdapter):
        def get_connection_with_tls_context(self, *_: Any, **__: Any) -> urllib3.HTTPConnectionPool:
            return pool

        def close(self) -> None:
            pool.close()

    return Adapter()


def _dial(command: Sequence[str]) -> socket.socket:
    ours, theirs = socket.socketpair()
    with theirs:
        # Ctrl-C must leave the connection up, for the clearing up that follows.
        ssh = subprocess.Popen(
            ["/bin/sh", "-c", 'trap "" INT; exec "$@"', "sh", *command],
            stdin=theirs.fileno(),
            stdout=theirs.fileno(),
        )
    threading.Thread(target=ssh.wait, daemon=True).start()  # it ends when our end is closed
    return ours
