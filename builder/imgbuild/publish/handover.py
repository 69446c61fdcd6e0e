"""What `save` and `load` have in common: their progress and their outcome."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from imgbuild.publish.proof import Proof

# The step, the bytes done, and about how many there will be, where that is known.
OnBytes = Callable[[str, int, int | None], None]


@dataclass(frozen=True)
class Handover:
    """An image that went into a file, or came out of one."""

    cell: str
    image: str
    file: Path
    file_bytes: int
    proof: Proof
    notes: tuple[str, ...] = ()

    @property
    def warnings(self) -> tuple[str, ...]:
        unproven = f"{self.image} has not passed the smoke test ({self.proof.describe()})"
        return self.notes if self.proof.passed else (*self.notes, unproven)

    def summary(self) -> dict[str, object]:
        """The outcome as `--json` shows it."""
        return {
            "cell": self.cell,
            "image": self.image,
            "file": str(self.file),
            "file_bytes": self.file_bytes,
            "passed": self.proof.passed,
            "gpu_verified": self.proof.gpu_verified,
            "warnings": self.warnings,
        }
