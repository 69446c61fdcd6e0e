"""Resolves Python requirements for a cell's platform, through uv."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from packaging.tags import Tag, compatible_tags, cpython_tags
from packaging.utils import canonicalize_name, parse_wheel_filename
from uv import find_uv_bin

from imgbuild.errors import BadInput, Unavailable
from imgbuild.files import cache_dir
from imgbuild.lock.mirrors import Mirrors
from imgbuild.lock.model import Package
from imgbuild.redaction import redact

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_NETWORK = re.compile(r"Failed to (fetch|download|read `--find-links`)|error sending request|Request failed after")
# The manylinux levels that uv can be asked for.
_UV_GLIBCS = (17, 28, *range(31, 41))


@dataclass(frozen=True)
class Resolver:
    python: str
    glibc: str
    mirrors: Mirrors
    upgrade: bool = False

    def resolve(
        self,
        requirements: Iterable[str],
        *,
        constraints: Iterable[str] = (),
        preferred: Iterable[Package] = (),
        excluded: Iterable[str] = (),
    ) -> dict[str, Package]:
        """By name, with no layer yet. A preferred version is kept wherever it still fits."""
        lists = {"requirements": [*requirements], "constraints": [*constraints], "excludes": [*excluded]}
        if not lists["requirements"]:
            return {}
        versions = {package.name: package.version for package in preferred if package.source == "pypi"}
        with tempfile.TemporaryDirectory(prefix="imgbuild-") as name:
            folder = Path(name)
            for kind, lines in lists.items():
                (folder / f"{kind}.txt").write_text("".join(f"{line}\n" for line in lines), "utf-8")
            (folder / "pylock.toml").write_text(_preferences(versions), "utf-8")
            self._compile(folder, lists)
            rows = tomllib.loads((folder / "pylock.toml").read_text("utf-8")).get("packages", [])
        return {package.name: package for package in map(self._best_file, rows)}

    def _compile(self, folder: Path, lists: Mapping[str, list[str]]) -> None:
        command = [find_uv_bin(), "pip", "compile", "requirements.txt", "--quiet", "--no-config", "--color=never"]
        command += ["--constraints=constraints.txt", "--excludes=excludes.txt", "--output-file=pylock.toml"]
        command += [f"--python={sys.executable}", f"--python-version={self.python}", "--no-python-downloads"]
        command += [f"--python-platform=x86_64-manylinux_2_{self._glibc_minor}", "--generate-hashes"]
        command += ["--refresh"] if self.upgrade else []
        # In the environment, a password in a URL does not show in the list of processes.
        variables = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
        given = {
            "UV_CACHE_DIR": str(cache_dir() / "uv"),
            "UV_HTTP_TIMEOUT": str(self.mirrors.timeout),
            "UV_DEFAULT_INDEX": self.mirrors.pypi_index,
            "UV_FIND_LINKS": ",".join(self._torch_pages([*lists["requirements"], *lists["constraints"]])),
            "SSL_CERT_FILE": self.mirrors.ca_bundle and str(self.mirrors.ca_bundle),
        }
        variables |= {name: value for name, value in given.items() if value}
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, check=False)
        if done.returncode:
            lines = redact(done.stderr).strip().splitlines()[-25:]
            if _NETWORK.search(done.stderr):
                cure = "check the network, or name a mirror in IMGBUILD_PYPI_INDEX or IMGBUILD_TORCH_INDEX"
                raise Unavailable("cannot reach a package index", *lines, cure)
            raise BadInput("no set of Python packages fits", *lines)

    def _torch_pages(self, requirements: list[str]) -> list[str]:
        """Only the +cu builds come from PyTorch's index: its copies of other packages are old."""
        found = re.findall(r"^(torch[a-z]*)==\S*\+(cu\d+)$", "\n".join(requirements), re.MULTILINE)
        return [f"{self.mirrors.torch_index}/{variant}/{name}/" for name, variant in sorted(set(found))]

    @property
    def _glibc_minor(self) -> int:
        return max(minor for minor in _UV_GLIBCS if minor <= int(self.glibc.split(".")[1]))

    @cached_property
    def _ranks(self) -> dict[Tag, int]:
        platforms = [f"manylinux_2_{minor}_x86_64" for minor in range(self._glibc_minor, 4, -1)]
        platforms += ["manylinux2014_x86_64", "manylinux2010_x86_64", "manylinux1_x86_64", "linux_x86_64"]
        version = tuple(int(part) for part in self.python.split("."))
        name = f"cp{version[0]}{version[1]}"
        abi = f"{name}m" if version < (3, 8) else name
        tags = [*cpython_tags(version, [abi], platforms), *compatible_tags(version, name, platforms)]
        return {tag: rank for rank, tag in enumerate(tags)}

    def _best_file(self, row: dict[str, Any]) -> Package:
        fitting = []
        for wheel in row.get("wheels", []):
            _, _, build, tags = parse_wheel_filename(_file_name(wheel))
            if ranks := [self._ranks[tag] for tag in tags if tag in self._ranks]:
                fitting.append(((-min(ranks), build), wheel))
        file = max(fitting, key=lambda pair: pair[0])[1] if fitting else row.get("sdist")
        if not file or "sha256" not in file.get("hashes", {}):
            raise BadInput(f"the index has no file of {row['name']} with a sha256 for Python {self.python}")
        name = _file_name(file)
        kind = "-".join(name.removesuffix(".whl").split("-")[-3:]) if fitting else "sdist"
        return Package("", "pypi", canonicalize_name(row["name"]), row["version"], kind, file["hashes"]["sha256"], name)


def _file_name(file: dict[str, Any]) -> str:
    return str(file.get("name") or unquote(urlsplit(file.get("url") or file["path"]).path.rpartition("/")[2]))


def _preferences(versions: Mapping[str, str]) -> str:
    """uv keeps the versions that it finds in its output file."""
    rows = "".join(f'\n[[packages]]\nname = "{name}"\nversion = "{version}"\n' for name, version in versions.items())
    return f'lock-version = "1.0"\ncreated-by = "imgbuild"\n{rows or "packages = []"}\n'
