"""One conda dependency: a match spec, or the URL of a package in an explicit list."""

import re

from rattler import MatchSpec
from rattler.exceptions import InvalidMatchSpecError

from imgbuild.project import specs
from imgbuild.project.model import Declarations, Dependency, Link, Place, unread

_PACKAGE_URL = re.compile(r"\S+/([^/]+)-([^-/]+)-([^-/]+)\.(?:conda|tar\.bz2)(?:#\S+)?")


def read_conda_spec(text: str, place: Place) -> Declarations:
    if package := _PACKAGE_URL.fullmatch(text):
        text = "=".join(package.groups())
    channel, _, rest = text.rpartition("::")
    try:
        match = MatchSpec(rest.replace("=>", ">=").replace("=<", "<="))
        name = match.name.normalized if match.name else ""
    except InvalidMatchSpecError:
        name = ""
    if not name:
        return unread(place, f"{text[:80]!r} is not a conda package")
    version = str(match.version or "")
    build = match.build or specs.local_version(version)
    return Declarations(
        dependencies=(Dependency(name, place, _range(version), build, conda=True),),
        links=(Link("channel", channel, place),) if channel else (),
    )


def _range(version: str) -> str:
    """The range that conda's version means: a full one is exact, a short one a series, even beside a build string."""
    version = re.sub(r"(?<![\d.<>=~])(?:==)?(\d+(?:\.\d+){2,})\.\*", r"==\1", version)
    version = re.sub(r"==(\d+(?:\.\d+)?)(?=$|[,|])", r"==\1.*", version)
    try:
        return specs.parse(version)
    except ValueError:
        # System libraries have versions such as 9e and 1!161.3030, which nothing here needs.
        return ""
