"""Solves and fetches conda-forge packages, through py-rattler."""

import asyncio
import os
import threading
from collections.abc import Coroutine, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import rattler
from rattler import exceptions
from rattler.package_streaming import download_and_extract

from imgbuild.errors import BadInput, Failed, Unavailable
from imgbuild.files import cache_dir
from imgbuild.lock.mirrors import Mirrors
from imgbuild.lock.model import Package
from imgbuild.platforms import AMD64, Platform
from imgbuild.redaction import redact

Record = rattler.RepoDataRecord
_Result = TypeVar("_Result")
_CURE = "check the network, or name a mirror in IMGBUILD_CONDA_CHANNEL"
_ENVIRONMENT = threading.Lock()


class Conda:
    """A conda channel, for one platform. A preferred file is kept wherever it still fits."""

    def __init__(self, mirrors: Mirrors, preferred: Iterable[Package] = (), platform: Platform = AMD64) -> None:
        self.platform = platform
        self._subdirs = [rattler.Subdir(name) for name in (platform.conda, "noarch")]
        self._channel = mirrors.conda_channel
        self._preferred = {package.file: package for package in preferred if package.source == "conda"}
        # rattler's limit is on a whole request, and a channel's index is some 50 MB. So it would be slow
        # to notice a mirror that does not answer at all.
        if not self._channel.startswith("file:"):
            with mirrors.downloader(_CURE).get(f"{self._channel}/noarch/repodata.json.zst", allowed=range(402, 600)):
                pass
        self._client = _client(mirrors)
        self._gateway = rattler.Gateway(cache_dir() / "conda", client=self._client)

    def solve(self, specs: Sequence[str], *, glibc: str, cuda: str, constraints: Sequence[str] = ()) -> list[Record]:
        # conda-forge's CUDA builds solve only where a driver seems to be.
        host = {"__glibc": glibc, "__cuda": cuda, "__linux": "5.4", "__unix": "0"}
        virtual = [
            rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
            for name, version in host.items()
        ]
        earlier = self.query(sorted({package.name for package in self._preferred.values()}))
        solving = rattler.solve(
            [self._channel],
            [rattler.MatchSpec(spec) for spec in specs],
            gateway=self._gateway,
            platforms=self._subdirs,
            locked_packages=[*{name_of(r): r for r in earlier if _file(r) in self._preferred}.values()],
            virtual_packages=virtual,
            constraints=[rattler.MatchSpec(spec) for spec in constraints],
        )
        return sorted(self._wait(solving), key=name_of)

    def newest(self, spec: str, *hints: str) -> Record:
        """One package, whatever it depends on: the preferred one, if that fits."""
        records = self.query([spec])
        if not records:
            raise BadInput(f"conda-forge, or its mirror, has no {spec}", *hints)
        return max(records, key=lambda r: (_file(r) in self._preferred, r.version, r.build_number, r.file_name))

    def records(self, packages: Sequence[Package]) -> list[Record]:
        """What the channel says of these locked packages."""
        return [self.newest(f"{package.name} =={package.version} {package.build}") for package in packages]

    def unpack(self, file: str, sha256: str, folder: Path) -> None:
        found, _ = self._wait(download_and_extract(self._client, f"{self._channel}/{file}", folder))
        if found.hex() != sha256:
            raise Failed(f"{file}: hash mismatch: expected sha256 {sha256}, got {found.hex()}")

    def query(self, specs: Sequence[str]) -> list[Record]:
        if not specs:
            return []
        wanted = [rattler.MatchSpec(spec) for spec in specs]
        query = self._gateway.query([self._channel], self._subdirs, wanted, recursive=False)
        return [record for subdir in self._wait(query) for record in subdir]

    def _wait(self, work: Coroutine[Any, Any, _Result]) -> _Result:
        try:
            return asyncio.run(work)
        except exceptions.SolverError as error:
            raise BadInput(
                "conda-forge has no set of packages that fits", *redact(str(error)).splitlines()[:20]
            ) from None
        except (exceptions.GatewayError, exceptions.FetchRepoDataError, exceptions.ExtractError, OSError) as error:
            raise Unavailable(f"cannot reach conda-forge: {redact(str(error))}", _CURE) from None


def _client(mirrors: Mirrors) -> rattler.Client:
    """Makes rattler's client, which reads its CA bundle once, and only from the environment."""
    with _ENVIRONMENT:
        try:
            # Unlike os.environ, putenv hides the value from Python's own clients, on other threads too.
            if mirrors.ca_bundle:
                os.putenv("SSL_CERT_FILE", mirrors.ca_bundle)
            return rattler.Client(timeout=mirrors.timeout * 5)
        except ValueError:
            problem = f"{mirrors.ca_bundle or 'this host'} has no certificate in PEM form"
            raise BadInput(problem, "name a CA bundle in IMGBUILD_CA_BUNDLE") from None
        finally:
            os.unsetenv("SSL_CERT_FILE")
            if "SSL_CERT_FILE" in os.environ:
                os.putenv("SSL_CERT_FILE", os.environ["SSL_CERT_FILE"])


def name_of(record: Record) -> str:
    return record.name.normalized


def closure(records: Iterable[Record], root: str) -> set[str]:
    """The names of `root` and of all that it needs."""
    by_name = {name_of(record): record for record in records}
    found, waiting = set(), [root]
    while waiting:
        if (name := waiting.pop()) in by_name and name not in found:
            found.add(name)
            waiting += [spec.split()[0] for spec in by_name[name].depends]
    return found


def locked(record: Record, layer: str) -> Package:
    if record.sha256 is None:
        raise BadInput(f"the conda channel gives no sha256 for {record.file_name}, so it cannot be locked")
    version, build = str(record.version), str(record.build)
    return Package(layer, "conda", name_of(record), version, build, record.sha256.hex(), _file(record))


def _file(record: Record) -> str:
    return f"{record.subdir}/{record.file_name}"
