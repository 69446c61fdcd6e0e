"""All of the examinations, in the order of the report."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from imgbuild.advice.doctor import hardware, interpreter, toolchain
from imgbuild.advice.doctor.checks import Check
from imgbuild.advice.doctor.engine import engine_checks
from imgbuild.advice.doctor.libraries import library_checks
from imgbuild.cell import Cell
from imgbuild.compat.host import HostGpus, host_gpus


@dataclass(frozen=True)
class Report:
    checks: tuple[Check, ...]
    cells: tuple[hardware.Fit, ...]

    @property
    def ok(self) -> bool:
        return all(check.status != "failed" for check in self.checks)

    def summary(self) -> dict[str, object]:
        """The report as `doctor --json` shows it."""
        return {"ok": self.ok, **asdict(self)}


def examine(cells: Sequence[Cell], python: str | None = None, allow_unknown: bool = False) -> Report:
    host = host_gpus()
    environment = environment_checks(python, host)
    fits = tuple(hardware.cell_fit(cell, host, allow_unknown) for cell in cells)
    checks = (
        *engine_checks(host),
        *hardware.gpu_checks(host),
        hardware.cells_check(fits, host),
        *environment,
    )
    return Report(checks, fits)


def environment_checks(python: str | None, host: HostGpus) -> list[Check]:
    found, toolkit = interpreter.inspect(python), toolchain.find_toolkit()
    return [
        interpreter.python_check(found),
        interpreter.torch_check(found, host),
        toolchain.home_check(toolkit, found),
        toolchain.nvcc_check(toolkit, found),
        toolchain.gcc_check(toolkit, found),
        *library_checks(found, toolkit.home),
    ]
