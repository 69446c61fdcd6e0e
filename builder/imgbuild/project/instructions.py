"""What a project's pages, scripts and Dockerfiles tell a reader to install. docs/resolve.md has a summary."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from imgbuild.errors import BadInput
from imgbuild.project import pages, wording
from imgbuild.project.commands import Shell
from imgbuild.project.dockerfile import read_dockerfile
from imgbuild.project.file import ProjectFile
from imgbuild.project.findings import Findings, Standing
from imgbuild.project.folders import Folders, plain_name, repository_name
from imgbuild.project.formats import read_packaging
from imgbuild.project.markup import read_passages, retitled
from imgbuild.project.model import Declarations, Dependency, Stated, first_of_each, merge
from imgbuild.project.readme import read_page

MAX_PAGES = 50


@dataclass(frozen=True)
class Instructions:
    """All of it is read, and none of it has run."""

    declarations: Declarations  # every dependency has the basis "instructed", and they are in the order written
    apt: tuple[Stated, ...]  # Debian's names, without those of optional sections
    env: tuple[Stated, ...]  # NAME=value for a build, without what the image sets
    scripts: tuple[Stated, ...]  # the project's Python files, from its top, and the modules that are run with -m
    not_understood: tuple[Stated, ...]  # commands of the install sections, among them copies and downloads
    pythonpath: tuple[Path, ...] = ()  # the project's folders that any command puts on PYTHONPATH


def read_instructions(root: Path) -> Instructions:
    root = Path(os.path.abspath(root))
    reader = _Reader(root)
    found = reader.findings
    # Each kind of source is the main one only where those before it install nothing.
    reader.pages([*pages.readmes(root), *pages.install_pages(root)], optional=False)
    reader.pages(pages.start_pages(root), found.has_installs())
    settled = found.has_installs()
    for script in pages.install_scripts(root):
        if script.name not in found.followed:
            with reader.shell(script, root) as shell:
                shell.script(script, Standing(settled or wording.is_optional_heading(_title(script))), [])
    for file in pages.dockerfiles(root):
        with reader.shell(file, root) as shell:
            aside = wording.is_optional_heading(re.sub(r"(?i)dockerfile", "", _title(file)))
            read_dockerfile(file, shell, Standing(aside or found.has_installs()))
    declarations = merge(found.parts)
    declarations = replace(declarations, dependencies=_without_repeats(declarations.dependencies))
    apt, env, scripts, others = map(first_of_each, (found.apt, found.env, found.scripts, found.not_understood))
    return Instructions(declarations, apt, env, scripts, others, tuple(dict.fromkeys(found.pythonpath)))


class _Reader:
    """Gives each file a shell of its own, and collects what they all find."""

    def __init__(self, root: Path) -> None:
        self.root, self.findings, self.own_names = root, Findings(), frozenset(_own_names(root)) - {""}
        self.read: set[Path] = set()

    @contextmanager
    def shell(self, source: ProjectFile, folder: Path) -> Iterator[Shell]:
        shell = Shell(Folders(self.root, self.own_names, folder), self.findings)
        before = len(self.findings.parts)
        try:
            yield shell
        except BadInput as error:
            self.findings.warn(error.message)
        if any(part.dependencies for part in self.findings.parts[before:]):
            self.findings.parts.insert(before, Declarations(files=(source.name,)))
        self.findings.not_understood += [
            item.command for item in shell.folders.clones.values() if not item.accounted_for
        ]

    def pages(self, sources: list[ProjectFile], optional: bool) -> None:
        pending = [(source, "", optional) for source in sources]
        for page, link, aside in pending:
            if page.path in self.read or len(self.read) >= MAX_PAGES:
                continue
            self.read.add(page.path)
            is_readme = page.name.lower().startswith("readme")
            beside_code = page.path.stem.lower() == "readme" and not page.name.startswith("doc")
            with self.shell(page, page.path.parent if beside_code else self.root) as shell:
                passages = retitled(read_passages(page), None if is_readme else f"{link} {_title(page)}")
                second_readme = is_readme and page != sources[0]
                pending += read_page(page, passages, shell, aside or second_readme)


def _title(source: ProjectFile) -> str:
    return re.sub(r"[_.-]", " ", source.path.name)


def _own_names(root: Path) -> Iterator[str]:
    """What the project's repository may be called. Its folder can have any name, and a download has no remote."""
    yield plain_name(root.name)
    config = ProjectFile(root / ".git" / "config", root)
    with suppress(BadInput):
        remotes = re.findall(r'^\[remote "[^\n]*\n\s*url = (\S+)', config.text(), re.M)
        yield from (plain_name(repository_name(url)) for url in remotes)
    with suppress(BadInput):
        yield plain_name(merge(read_packaging(root, root)).name)
    with suppress(BadInput):
        for page in pages.readmes(root)[:1]:
            title = re.search(r"^# ([^:\n]*)", page.text(), re.M)
            yield plain_name(title[1]) if title else ""


def _without_repeats(found: tuple[Dependency, ...]) -> tuple[Dependency, ...]:
    """Leaves out an optional mention that adds nothing, so that it does not stand before one with a version."""
    bare = {item for item in found if item.optional and not (item.spec or item.url or item.path)}
    better = {item.name for item in found if item not in bare and (item.spec or not item.optional)}
    return tuple(item for item in found if item not in bare or item.name not in better)
