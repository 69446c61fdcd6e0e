"""`resolve` from end to end."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from imgbuild.cell import Cell
from imgbuild.compat.misfits import misfits
from imgbuild.compat.modules import not_from_pypi
from imgbuild.compat.rules import require
from imgbuild.matrix.load import DEFAULT_REPOSITORY
from imgbuild.project.imports import Import
from imgbuild.project.machine import judged_for
from imgbuild.redaction import public_url
from imgbuild.resolve.candidates import shipped_ids
from imgbuild.resolve.choice import Choice, NoCell, choose
from imgbuild.resolve.compiler import keep_gcc
from imgbuild.resolve.constraints import Subject, VersionConstraint, label
from imgbuild.resolve.contents import Contents
from imgbuild.resolve.draft import Draft
from imgbuild.resolve.framework import without_cell
from imgbuild.resolve.install_options import InstallOptions, Variant, install_options
from imgbuild.resolve.matrix_file import matrix_text, repository_name, write_matrix
from imgbuild.resolve.old_names import add_shims, needs_of
from imgbuild.resolve.reading import Reading, read
from imgbuild.resolve.system import add_instructed
from imgbuild.resolve.target import Target
from imgbuild.resolve.wants import unmet, widened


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


@dataclass(frozen=True)
class Drafted:
    """The cell that was chosen for a project, and its matrix."""

    options: InstallOptions
    contents: Contents
    reasons: tuple[str, ...]

    @property
    def draft(self) -> Draft:
        return self.contents.draft

    def resolution(self) -> Resolution:
        draft = self.draft
        return Resolution(
            files=self.contents.choice.variant.declarations.files,
            declared=self.options.declared(),
            warnings=tuple(dict.fromkeys((*draft.warnings, *misfits(draft.cell)))),
            cell=draft.versions,
            reasons=self.reasons,
            compromises=tuple(dict.fromkeys(draft.compromises)),
        )


def resolve(path: Path, target: Target, flags: list[VersionConstraint], write: bool = False) -> Resolution:
    with judged_for(target.platform):
        return _resolve(path, target, flags, write)


def _resolve(path: Path, target: Target, flags: list[VersionConstraint], write: bool) -> Resolution:
    reading = read(path)
    options = options_of(reading)
    try:
        choice = choose(options.variants, flags, target, reading.day)
    except NoCell as error:
        warnings = (*options.main.warnings(), *target.warnings)
        return Resolution(options.main.declarations.files, options.declared(), warnings, problem=str(error))
    result = drafted(reading, options, choice, target, will_lock=False)
    draft = result.draft
    draft.warnings += map(unknown_import, draft.unknown)
    if not write:
        return _with_caveat(result.resolution(), draft.versions, target)
    draft.warnings += [*draft.left, *_taken_for_plain(draft)]
    matrix = write_matrix(reading.root, matrix_text(draft, "resolve"))
    return replace(result.resolution(), cell=matrix.cells[0], repository=draft.repository, written=matrix.path)


def options_of(reading: Reading) -> InstallOptions:
    return install_options(reading.project).mapped(lambda declared: widened(declared, reading))


def drafted(reading: Reading, options: InstallOptions, choice: Choice, target: Target, *, will_lock: bool) -> Drafted:
    declarations = choice.variant.declarations
    compiler = keep_gcc(choice.best.cell, declarations)
    cell = compiler.cell
    why = {subject: choice.why(subject) for subject in choice.best.subjects}
    why |= {"gcc": next(iter(compiler.reasons), "the default for this CUDA and framework")}
    why |= {"platform": "that of the GPU's machine, else of the host that wrote this"}
    why |= {"as_of": f"the last change to the code: {reading.dated.place}"} if reading.dated else {}
    draft = Draft(reading.root, repository_name(declarations.name, reading.root.name), cell, reading.day, why)
    draft.compromises += [*choice.compromises(), *compiler.loosened]
    draft.warnings += [*target.warnings, *_warnings(reading, options, choice, cell), *_of_reading(reading)]
    draft.unknown += unmet(declarations, reading)
    add_shims(draft, needs_of(declarations, reading), reading.root)
    add_instructed(draft, reading.instructions)
    contents = Contents(choice, draft, will_lock)
    contents.add_all()
    for entry in reading.entries:
        draft.add("imports", entry.value, entry.place)
    draft.pythonpath |= {item.value: f"{item.place} imports from there" for item in reading.imports.pythonpath}
    if reading.root in reading.instructions.pythonpath:  # a configuration file may name modules there
        draft.pythonpath.setdefault(".", "the instructions put it there")
    shipped = ["it is a shipped cell"] if cell.id in shipped_ids() and not target.missed_by_default(cell) else []
    return Drafted(options, contents, (*target.notes, *choice.reasons(target), *shipped, *compiler.reasons))


def unknown_import(wanted: Import) -> str:
    why = not_from_pypi(wanted.module) or "no package is known to give it"
    return f"{wanted.place} imports {wanted.module}, and the project names no source for it: {why}"


def _with_caveat(resolution: Resolution, cell: Cell, target: Target) -> Resolution:
    missed = target.missed_by_default(cell)
    if not missed:
        return resolution
    warning = (
        f"{cell.id} by its id alone compiles no native code for {' or '.join(missed)}: "
        f"use --write, or give the cell `gpus: [{', '.join(cell.gpus)}]` in matrix.yaml"
    )
    return replace(resolution, warnings=(*resolution.warnings, warning), needs_matrix=True)


def _of_reading(reading: Reading) -> Iterator[str]:
    for submodule in reading.empty_submodules:
        yield f"{submodule.place}: the submodule {submodule.value} is empty: `git submodule update --init --recursive`"
    for command in reading.instructions.not_understood:
        yield f"{command.place}: this step is not carried out: {public_url(command.value)}"


def _warnings(reading: Reading, options: InstallOptions, choice: Choice, cell: Cell) -> Iterator[str]:
    project, declarations = reading.project, choice.variant.declarations
    if not declarations.files and project.options:
        yield f"none of {', '.join(option.label for option in project.options)} is the main file: give one as PATH"
    elif not (declarations.files or declarations.warnings or declarations.dependencies):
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


def _taken_for_plain(draft: Draft) -> Iterator[str]:
    for extension in draft.extensions:
        if extension.kind == "git" and not extension.cuda:
            yield (
                f"{extension.name} is taken for plain Python; if it compiles CUDA code, "
                "remove its `cuda: false` so that the smoke test checks that code"
            )
