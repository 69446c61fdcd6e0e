"""What reading a project's instructions collects."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from imgbuild.project.model import Declarations, Place, Stated
from imgbuild.redaction import public_url

_MAX_SHOWN = 200


@dataclass(frozen=True)
class Standing:
    """How much the commands in some part of a page count."""

    optional: bool = False
    installing: bool = True  # False among other steps, where a command that is not understood is no loss

    def limited(self, optional: bool) -> "Standing":
        return replace(self, optional=self.optional or optional)


@dataclass
class Findings:
    """Each list is in the order written."""

    parts: list[Declarations] = field(default_factory=list)
    apt: list[Stated] = field(default_factory=list)
    env: list[Stated] = field(default_factory=list)
    scripts: list[Stated] = field(default_factory=list)
    not_understood: list[Stated] = field(default_factory=list)
    pythonpath: list[Path] = field(default_factory=list)  # the project's folders that it is given
    followed: dict[str, Standing] = field(default_factory=dict)  # the files that commands have led to

    def add(self, found: Declarations, optional: bool) -> None:
        marked = (replace(item, basis="instructed", optional=optional or item.optional) for item in found.dependencies)
        # A link has no mark, and one from a side remark would choose the CUDA release.
        links, warnings = ((), ()) if optional else (found.links, found.warnings)
        self.parts.append(Declarations(found.files, "", tuple(marked), links, warnings=warnings))

    def warn(self, message: str) -> None:
        self.parts.append(Declarations(warnings=(f"{message}; left out",)))

    def is_new(self, name: str, standing: Standing) -> bool:
        """Notes that a file is read. It is read again only where it now counts for more."""
        before = self.followed.get(name)
        if before and (before.optional, not before.installing) <= (standing.optional, not standing.installing):
            return False
        self.followed[name] = standing
        return True

    def has_installs(self) -> bool:
        found = (item for part in self.parts for item in part.dependencies)
        return any(item.installed and not item.optional and item.name not in ("python", "pip") for item in found)


def shown(words: list[str], place: Place) -> Stated:
    return Stated(" ".join(map(public_url, words))[:_MAX_SHOWN], place)
