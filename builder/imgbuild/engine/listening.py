"""Exits 0 if one of the usual sockets takes a connection. scripts/imgbuild asks before every build, and
importing docker-py to find out would take several times as long."""

import socket
import sys

from imgbuild.engine.endpoints import candidates


def anyone_listens() -> bool:
    for endpoint in candidates():
        with socket.socket(socket.AF_UNIX) as client:
            client.settimeout(1)
            if endpoint.socket and client.connect_ex(str(endpoint.socket)) == 0:
                return True
    return False


if __name__ == "__main__":
    sys.exit(0 if anyone_listens() else 1)
