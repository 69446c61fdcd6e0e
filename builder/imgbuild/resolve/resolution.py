"""`resolve` from end to end."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from imgbuild.cell import Cell
from imgbuild.compat.rules import require
from imgbuild.matrix.load import DEFAULT_REPOSITORY
from imgbuild.project.load import Project, read_project
from imgbuild.resolve.candidates import shipped_ids
from imgbuild.resolve.choice import Choice, NoCell, choose
from imgbuild.resolve.compiler import keep_gcc
from imgbuild.resolve.constraints import Subject, VersionConstraint, label
from imgbuild.resolve.contents import ImageContents, select_contents
from imgbuild.resolve.framework import without_cell
from imgbuild.resolve.install_options import InstallOptions, Variant, install_options
from imgbuild.resolve.matrix_file import matrix_text, repository_name, write_matrix
from imgbuild.resolve.target import Target


@dataclass(frozen=True)
class Resolution:
    """The cell for a project with its reasons, or why there is none."""

    files: tuple[str, ...]
    declared: Mapping[Subject, str | None]
    warnings: tuple[str, ...]
    cell: Cell | None = None
    problem: str | None = None  # why there is no cell
    reasons: tuple[str, ...] = ()
    compromises: tuple[str, ...] = ()
    repository: str = DEFAULT_REPOSITORY
    written: Path | None = None
    needs_matrix: bool = False  # the cell's id alone would build for other GPUs

    def summary(self) -> dict[str, object]:
        """The result as `resolve --json` shows it."""
        return {
            "declared": dict(self.declared),
            "cell": self.cell.summary(self.repository) if self.cell else None,
            "compromises": list(self.compromises),
            "warnings": list(self.warnings),
            "reasons": list(self.reasons),
            "problem": self.problem,
            "files": list(self.files),
            "written": self.written and str(self.written),
        }


def resolve(path: Path, target: Target, flags: list[VersionConstraint], write: bool = False) -> Resolution:
    project = read_project(path)
    options = install_options(project)
    try:
        choice = choose(options.variants, flags, target)
    except NoCell as error:
        warnings = (*options.main.warnings(), *target.warnings)
        return Resolution(options.main.declarations.files, options.declared(), warnings, problem=str(error))
    contents, compiler = select_contents(choice, project.root), keep_gcc(choice.best.cell, choice.variant.declarations)
    cell, loosened = compiler.cell, [*compiler.loosened, *contents.loosened]
    compromises = list(choice.compromises())
    # Where the cell keeps every pin, a package's pin that cannot hold was never going to.
    loosened_by_choice, loosened_anyway = (loosened, []) if compromises else ([], loosened)
    shipped = ["it is a shipped cell"] if cell.id in shipped_ids() and not target.missed_by_default(cell) else []
    resolution = Resolution(
        files=choice.variant.declarations.files,
        declared=options.declared(),
        warnings=(*target.warnings, *_warnings(project, options, choice, cell), *contents.warnings, *loosened_anyway),
        cell=cell,
        reasons=(*target.notes, *choice.reasons(target), *shipped, *compiler.reasons),
        compromises=(*compromises, *loosened_by_choice),
    )
    if not write:
        return _with_caveat(resolution, cell, target)
    left = list(_left_behind(contents))
    repository = repository_name(choice.variant.declarations.name, project.root.name)
    text = matrix_text(cell, contents, repository, project.root, [*compromises, *loosened, *left])
    matrix = write_matrix(project.root, text)
    warnings = (*resolution.warnings, *left)
    return replace(resolution, cell=matrix.cells[0], repository=repository, written=matrix.path, warnings=warnings)


def _with_caveat(resolution: Resolution, cell: Cell, target: Target) -> Resolution:
    missed = target.missed_by_default(cell)
    if not missed:
        return resolution
    warning = (
        f"{cell.id} by its id alone compiles no native code for {' or '.join(missed)}: "
        f"use --write, or give the cell `gpus: [{', '.join(cell.gpus)}]` in matrix.yaml"
    )
    return replace(resolution, warnings=(*resolution.warnings, warning), needs_matrix=True)


def _warnings(project: Project, options: InstallOptions, choice: Choice, cell: Cell) -> Iterator[str]:
    declarations = choice.variant.declarations
    if not declarations.files and project.options:
        yield f"none of {', '.join(option.label for option in project.options)} is the main file: give one as PATH"
    elif not declarations.files and not declarations.warnings:
        yield f"{project.root} has no environment file, requirements file, pyproject.toml or setup.py"
    yield from choice.variant.warnings()
    for missing in without_cell(declarations):
        yield f"{missing}: in this {choice.best.framework} cell it is a plain package, which may not find the GPU"
    if len(options.variants) > 1:
        offered = "; ".join(map(_described, options.variants))
        yield f"the project offers a choice: {offered}; taking {choice.variant.option}"
    for variant in options.unused:
        yield f"{variant.option} is left out, since it contradicts the main files"
    yield from (warning.message for warning in require(cell).warnings)
    yield from choice.avoided()
    yield from choice.alternatives()


def _described(variant: Variant) -> str:
    pins = [f"{label(subject)} {value}" for subject, value in variant.declared().items() if value]
    return f"{variant.option} ({', '.join(pins)})"


def _left_behind(contents: ImageContents) -> Iterator[str]:
    if contents.conda_only:
        yield f"only conda has these, so they are not carried: {', '.join(contents.conda_only)}"
    if contents.system:
        yield f"conda's own libraries are not carried: {', '.join(dict.fromkeys(contents.system))}"
    yield from contents.left
    for extension in contents.extensions:
        if extension.fix_flags:
            yield f"{extension.name} gets `fix_flags: true`, which corrects its compiler flags for this cell"
        if extension.kind == "git" and not extension.cuda:
            yield (
                f"{extension.name} is taken for plain Python; if it compiles CUDA code, "
                "remove its `cuda: false` so that the smoke test checks that code"
            )
