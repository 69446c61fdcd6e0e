"""Diagnoses a log."""

from dataclasses import dataclass
from typing import BinaryIO

from imgbuild.cell import Cell
from imgbuild.diagnose import facts
from imgbuild.diagnose.cells import matrix_entry, suggest
from imgbuild.diagnose.matching import LogMatch, find_hits
from imgbuild.diagnose.ranking import root_causes
from imgbuild.diagnose.text import plain_blocks


@dataclass(frozen=True)
class Diagnosis:
    """One fault that a log shows, with its cause and its cure."""

    kind: str
    line: int  # counted from 1
    text: str  # the line, without colours and prefixes
    cause: str
    cure: str
    cell: Cell | None  # None where no image cures the fault, or the log says too little to choose one
    sources: tuple[str, ...]

    @property
    def matrix_entry(self) -> str | None:
        return matrix_entry(self.cell) if self.cell else None

    def summary(self, repository: str) -> dict[str, object]:
        """The finding as `diagnose --json` shows it."""
        return {
            "kind": self.kind,
            "line": self.line,
            "text": self.text,
            "cause": self.cause,
            "cure": self.cure,
            "cell": self.cell and self.cell.summary(repository),
            "matrix_entry": self.matrix_entry,
            "sources": list(self.sources),
        }


def diagnose(stream: BinaryIO, failed: Cell | None = None) -> tuple[Diagnosis, ...]:
    """Finds a log's faults, the root cause first. `failed` wrote it: its versions count, and it is no cure."""
    hits, stated = find_hits(plain_blocks(stream))
    return tuple(_finding(hit, stated, failed) for hit in root_causes(hits))


def _finding(hit: LogMatch, stated: facts.Facts, failed: Cell | None) -> Diagnosis:
    signature = hit.signature
    known = facts.combine(stated, hit.nearby, facts.of_cell(failed) if failed else {}, hit.values)
    cell = suggest(signature.cell, known) if signature.cell else None
    if cell and failed and cell.spelled_out == failed.spelled_out and not matrix_entry(cell):
        cell = None
    cause, cure = facts.fill(signature.cause, known), facts.fill(signature.cure, known)
    return Diagnosis(signature.kind, hit.line, hit.text, cause, cure, cell, signature.sources)
