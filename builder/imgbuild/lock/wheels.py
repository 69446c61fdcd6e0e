"""Resolves Python requirements for a cell's platform, through uv."""

import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from packaging.tags import Tag, compatible_tags, cpython_tags
from packaging.utils import parse_wheel_filename
from uv import find_uv_bin

from imgbuild.decoding import parse_toml
from imgbuild.errors import BadInput, ImgbuildError, Unavailable
from imgbuild.files import cache_dir
from imgbuild.lock import hostconfig, web
from imgbuild.lock.mirrors import Mirrors
from imgbuild.lock.model import Package
from imgbuild.redaction import redact

_NETWORK = re.compile(
    r"Failed to (fetch|read `--find-links`)|error sending request|Request failed after|network timeout"
)
_LOGIN = re.compile(r"401 Unauthorized|403 Forbidden")
_CURE = "check the network, or name a mirror in IMGBUILD_PYPI_INDEX or IMGBUILD_TORCH_INDEX"
# The manylinux levels that uv can be asked for.
_UV_GLIBCS = (17, 28, *range(31, 41))


@dataclass(frozen=True)
class WheelResolver:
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
        given: Mapping[str, str] | None = None,
    ) -> dict[str, Package]:
        """By name, with no layer yet. A preferred file is kept wherever it still fits.

        Neither the `excluded` nor the `given` come from an index, but a `given` version has to fit.
        """
        wanted, given = [*requirements], given or {}
        if not wanted:
            return {}
        earlier = {package.name: package for package in preferred if package.source == "pypi"}
        with tempfile.TemporaryDirectory(prefix="imgbuild-") as name:
            folder = Path(name)
            files = {
                "requirements.txt": [
                    *wanted,
                    *(f"--find-links {page}" for page in self._torch_pages(wanted)),
                ],
                "constraints.txt": [*constraints, *(_stand_in(folder, *pair) for pair in given.items())],
                "excludes.txt": [*excluded],
                "pylock.toml": [_preferences({name: package.version for name, package in earlier.items()})],
            }
            for file, lines in files.items():
                (folder / file).write_text("".join(f"{line}\n" for line in lines), "utf-8")
            self._compile(folder)
            rows = parse_toml((folder / "pylock.toml").read_text("utf-8")).get("packages", [])
        return {row["name"]: self._package(row, earlier.get(row["name"])) for row in rows if row["name"] not in given}

    def _compile(self, folder: Path) -> None:
        command = [
            find_uv_bin(),
            "pip",
            "compile",
            "requirements.txt",
            "--quiet",
            "--no-config",
            "--color=never",
        ]
        command += ["--constraints=constraints.txt", "--excludes=excludes.txt", "--output-file=pylock.toml"]
        command += [f"--python={sys.executable}", f"--python-version={self.python}", "--no-python-downloads"]
        command += [f"--python-platform=x86_64-manylinux_2_{self._glibc_minor}"]
        command += ["--refresh"] if self.upgrade else []
        # In the environment, a password in a URL does not show in the list of processes.
        variables = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
        given = {
            "UV_CACHE_DIR": str(cache_dir() / "uv"),
            "UV_HTTP_TIMEOUT": str(self.mirrors.timeout),
            "UV_DEFAULT_INDEX": self.mirrors.pypi_index,
            "UV_HTTP_RETRIES": "1",
            "UV_NO_WRAP": "1",
            "SSL_CERT_FILE": self.mirrors.ca_bundle and str(self.mirrors.ca_bundle),
        }
        variables |= {name: value for name, value in given.items() if value}
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, check=False)
        if done.returncode:
            raise _explained(done.stderr)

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
        version = tuple(int(part) for part in self.python.split(".")[:2])
        name = f"cp{version[0]}{version[1]}"
        abi = f"{name}m" if version < (3, 8) else name
        tags = [*cpython_tags(version, [abi], platforms), *compatible_tags(version, name, platforms)]
        return {tag: rank for rank, tag in enumerate(tags)}

    def _package(self, row: dict[str, Any], earlier: Package | None) -> Package:
        ranked = []
        for wheel in row.get("wheels", []):
            _, _, build, tags = parse_wheel_filename(_file_name(wheel))
            if ranks := [self._ranks[tag] for tag in tags if tag in self._ranks]:
                ranked.append(((-min(ranks), build, _file_name(wheel)), wheel))
        fitting = [wheel for _, wheel in sorted(ranked, key=lambda pair: pair[0], reverse=True)]
        files = [*fitting, *filter(None, [row.get("sdist")])]
        if not files:
            raise BadInput(f"the index has no file of {row['name']} for Python {self.python}")
        if earlier and earlier.file in map(_file_name, files):
            # With its hash too: a file that the mirror has changed since must still fail to install.
            return replace(earlier, layer="")
        name = _file_name(files[0])
        kind = "-".join(name.removesuffix(".whl").split("-")[-3:]) if fitting else "sdist"
        return Package("", "pypi", row["name"], row["version"], kind, self._sha256(files[0]), name)

    def _sha256(self, file: dict[str, Any]) -> str:
        """PyTorch's index lists some files without a hash, and some mirrors list only MD5."""
        if listed := file.get("hashes", {}).get("sha256"):
            return str(listed).lower()
        return web.sha256(file.get("url") or Path(file["path"]).as_uri(), self.mirrors, _CURE)


def _explained(stderr: str) -> ImgbuildError:
    lines = [line.strip() for line in redact(stderr).splitlines() if line.strip()]
    lines = lines if len(lines) <= 25 else [*lines[:5], "...", *lines[-19:]]
    if "build backend" in stderr or "Failed to build" in stderr:
        cure = "if its setup.py needs torch or CUDA, list it under `extensions:`"
        return BadInput("a package has no wheel for this cell, and its source archive does not build", *lines, cure)
    if _LOGIN.search(stderr):
        return Unavailable("a package index refuses to answer", *lines, web.LOGIN_CURE)
    if _NETWORK.search(stderr):
        return Unavailable("cannot reach a package index", *lines, _CURE)
    if "not found in the package registry" in stderr and _has_extra_indexes():
        lines.append("imgbuild uses no extra index: name one that has every package in IMGBUILD_PYPI_INDEX")
    return BadInput("no set of Python packages fits", *lines)


def _has_extra_indexes() -> bool:
    of_pip = map(hostconfig.pip_option, ("extra-index-url", "find-links"))
    return any([*of_pip, *map(os.environ.get, ("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS"))])


def _stand_in(folder: Path, name: str, version: str) -> str:
    """A constraint to an empty wheel. The index's own would be another build, with other needs."""
    path = folder / f"{name}-{version}-py3-none-any.whl"
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(path, "w") as wheel:
        for file, text in files.items():
            wheel.writestr(f"{name}-{version}.dist-info/{file}", text)
    return f"{name} @ {path.as_uri()}"


def _file_name(file: dict[str, Any]) -> str:
    return str(file.get("name") or unquote(urlsplit(file.get("url") or file["path"]).path.rpartition("/")[2]))


def _preferences(versions: Mapping[str, str]) -> str:
    """uv keeps the versions that it finds in its output file."""
    rows = "".join(f'\n[[packages]]\nname = "{name}"\nversion = "{version}"\n' for name, version in versions.items())
    return f'lock-version = "1.0"\ncreated-by = "imgbuild"\n{rows or "packages = []"}\n'
