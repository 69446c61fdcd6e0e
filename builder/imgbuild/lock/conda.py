"""Solves and fetches conda-forge packages, through py-rattler."""

import asyncio
import os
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
from imgbuild.redaction import redact

Record = rattler.RepoDataRecord
_Result = TypeVar("_Result")
_CURE = "check the network, or name a mirror in IMGBUILD_CONDA_CHANNEL"


class Conda:
    def __init__(self, mirrors: Mirrors) -> None:
        if mirrors.ca_bundle:
            # rattler has no other way to be told.
            os.environ["SSL_CERT_FILE"] = str(mirrors.ca_bundle)
        self._channel = mirrors.conda_channel
        # This limit is on a whole request, and a channel's index is some 50 MB.
        self._client = rattler.Client(timeout=mirrors.timeout * 5)
        self._gateway = rattler.Gateway(cache_dir() / "conda", client=self._client)

    def solve(self, specs: Sequence[str], *, glibc: str, cuda: str, constraints: Sequence[str] = ()) -> list[Record]:
        # conda-forge's CUDA builds solve only where a driver seems to be.
        host = {"__glibc": glibc, "__cuda": cuda, "__linux": "5.4", "__unix": "0"}
        virtual = [
            rattler.GenericVirtualPackage(
                rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
            )
            for name, version in host.items()
        ]
        solving = rattler.solve(
            [self._channel],
            [rattler.MatchSpec(spec) for spec in specs],
            gateway=self._gateway,
            platforms=["linux-64", "noarch"],
            virtual_packages=virtual,
            constraints=[rattler.MatchSpec(spec) for spec in constraints],
        )
        return sorted(self._wait(solving), key=name_of)

    def newest(self, spec: str) -> Record:
        """One package, whatever it depends on."""
        query = self._gateway.query([self._channel], ["linux-64", "noarch"], [rattler.MatchSpec(spec)], False)
        records = [record for subdir in self._wait(query) for record in subdir]
        if not records:
            raise BadInput(f"conda-forge, or its mirror, has no {spec}")
        return max(records, key=lambda record: (record.version, record.build_number, record.file_name))

    def unpack(self, file: str, sha256: str, folder: Path) -> None:
        found, _ = self._wait(download_and_extract(self._client, f"{self._channel}/{file}", folder))
        if found.hex() != sha256:
            raise Failed(f"{file}: hash mismatch: expected sha256 {sha256}, got {found.hex()}")

    def _wait(self, work: Coroutine[Any, Any, _Result]) -> _Result:
        try:
            return asyncio.run(work)
        except exceptions.SolverError as error:
            raise BadInput("conda-forge has no set of packages that fits", *str(error).splitlines()[:20]) from None
        except (exceptions.GatewayError, exceptions.FetchRepoDataError, exceptions.ExtractError, OSError) as error:
            raise Unavailable(f"cannot reach conda-forge: {redact(str(error))}", _CURE) from None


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
    file = f"{record.subdir}/{record.file_name}"
    return Package(layer, "conda", name_of(record), str(record.version), str(record.build), record.sha256.hex(), file)
