"""Real registries on loopback, from Debian's docker-registry. Load it with pytest_plugins."""

import base64
import json
import re
import shutil
import socket
import subprocess
import tarfile
import threading
import uuid
from contextlib import ExitStack, suppress
from dataclasses import dataclass

import pytest
import requests
from engines import cannot_run, wait_until

from imgbuild.engine import images

USER, PASSWORD = "publisher", "c0rrect:h@rse-battery"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(name):
    return shutil.which(name) or cannot_run(f"no {name} (Debian: apt install docker-registry apache2-utils)")


def write_settings(folder, port, inside=None, **changes):
    """Writes config.yml and htpasswd. `inside` is the folder as the registry will see it."""
    inside = inside or folder
    subprocess.run(
        [program("htpasswd"), "-Bbc", "-C", "4", folder / "htpasswd", USER, PASSWORD],
        check=True,
        capture_output=True,
    )
    settings = {
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": f"{inside}/data"}},
        "auth": {"htpasswd": {"realm": "tests", "path": f"{inside}/htpasswd"}},
        **changes,
        "http": {"addr": f"127.0.0.1:{port}", "secret": "tests", **changes.get("http", {})},
    }
    (folder / "config.yml").write_text(json.dumps(settings))


@dataclass
class Served:
    port: int

    @property
    def host(self):
        return f"127.0.0.1:{self.port}"

    def new_repository(self):
        return f"{self.host}/team/gpu-{uuid.uuid4().hex[:8]}"

    def tags(self, repository):
        """Each tag's digest, asked without any of imgbuild's code."""
        base = f"http://{self.host}/v2/{repository.partition('/')[2]}"
        kinds = ("oci.image.manifest.v1", "oci.image.index.v1", "docker.distribution.manifest.v2")
        with requests.Session() as session:
            session.trust_env, session.auth = False, (USER, PASSWORD)
            session.headers["Accept"] = ", ".join(f"application/vnd.{kind}+json" for kind in kinds)
            names = session.get(f"{base}/tags/list").json().get("tags") or ()
            return {n: session.head(f"{base}/manifests/{n}").headers["Docker-Content-Digest"] for n in names}


class OwnRegistry(Served):
    """A registry process that one test may kill, damage and restart."""

    def __init__(self, folder, **settings):
        super().__init__(free_port())
        self.folder = folder
        write_settings(folder, self.port, **settings)

    def start(self):
        log = self.folder / "log"
        with log.open("w") as file:
            command = [program("docker-registry"), "serve", self.folder / "config.yml"]
            self.process = subprocess.Popen(command, stdout=file, stderr=file)
        wait_until(lambda: "listening on" in log.read_text())

    def kill(self):
        self.process.kill()
        self.process.wait()

    def blobs(self):
        """The stored files, smallest first."""
        return sorted(self.folder.glob("data/**/blobs/*/*/*/data"), key=lambda path: path.stat().st_size)


class Relay(Served):
    """Stands before a registry, so that a fault strikes in the middle of a layer and not by luck."""

    def __init__(self, registry):
        self._listener = socket.create_server(("127.0.0.1", 0))
        super().__init__(self._listener.getsockname()[1])
        self._target = ("127.0.0.1", registry.port)
        self._closed = threading.Event()
        self._fault = None
        self.struck = threading.Event()
        threading.Thread(target=self._accept, daemon=True).start()

    def midway(self, fault):
        """Calls `fault` once, when a connection has carried half a megabyte."""
        self._fault = fault

    def stall(self):
        self._closed.wait()

    def close(self):
        self._closed.set()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._join, args=self._listener.accept()[:1], daemon=True).start()

    def _join(self, client):
        with suppress(OSError), client, socket.create_connection(self._target) as server:
            threading.Thread(target=self._carry, args=(client, server), daemon=True).start()
            self._carry(server, client)

    def _carry(self, source, sink):
        carried = 0
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
                carried += len(data)
                if carried > 500_000 and (fault := self._fault):
                    self._fault = None
                    self.struck.set()
                    fault()
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def docker_login(tmp_path_factory, monkeypatch):
    """Gives the test a Docker config of its own, and a function that logs in to a host there."""
    folder, auths = tmp_path_factory.mktemp("docker"), {}
    monkeypatch.setenv("DOCKER_CONFIG", str(folder))

    def login(host, password=PASSWORD):
        auths[host] = {"auth": base64.b64encode(f"{USER}:{password}".encode()).decode()}
        (folder / "config.json").write_text(json.dumps({"auths": auths}))

    login.folder = folder
    return login


@pytest.fixture(scope="session")
def registry_container(engine, tmp_path_factory):
    from testcontainers.core.config import testcontainers_config
    from testcontainers.core.container import DockerContainer
    from testcontainers.core.wait_strategies import LogMessageWaitStrategy

    folder, served = tmp_path_factory.mktemp("registry"), Served(free_port())
    write_settings(folder, served.port, inside="/registry")
    binary = program("docker-registry")
    linked = subprocess.run(["ldd", binary], capture_output=True, text=True).stdout
    with tarfile.open(folder / "image.tar", "w", dereference=True) as archive:
        for path in (binary, *re.findall(r"(/\S+) \(0x", linked)):
            archive.add(path)
        for name in ("config.yml", "htpasswd"):
            archive.add(folder / name, f"registry/{name}")
    reference = f"imgbuild-test-registry:{served.port}"
    image = images.import_tar(engine, folder / "image.tar", reference)
    testcontainers_config.ryuk_disabled = True  # its image is on Docker Hub
    # Podman's defaults are above what some hosts allow.
    limits = [{"Name": name, "Soft": 4096, "Hard": 4096} for name in ("nofile", "nproc")]
    container = DockerContainer(
        reference, command=[binary, "serve", "/registry/config.yml"], network_mode="host", ulimits=limits
    )
    try:
        with container.waiting_for(LogMessageWaitStrategy("listening on").with_poll_interval(0.1)):
            yield served
    finally:
        images.remove(engine, image)


@pytest.fixture
def registry(registry_container, docker_login):
    """A password-protected registry in a container, to which this test is logged in."""
    docker_login(registry_container.host)
    return registry_container


@pytest.fixture
def make_own_registry(tmp_path_factory, docker_login):
    """Starts an OwnRegistry, and logs in to it. Keywords replace sections of its config.yml."""
    with ExitStack() as cleanup:

        def make(**settings):
            own = OwnRegistry(tmp_path_factory.mktemp("registry"), **settings)
            own.start()
            cleanup.callback(own.kill)
            docker_login(own.host)
            return own

        yield make


@pytest.fixture
def own_registry(make_own_registry):
    """Needs no engine."""
    return make_own_registry()


@pytest.fixture
def relay(own_registry, docker_login):
    relay = Relay(own_registry)
    docker_login(relay.host)
    yield relay
    relay.close()
