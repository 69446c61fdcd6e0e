"""All of the examinations, in the order of the report."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from imgbuild.cell import Cell
from imgbuild.compat.host import HostGpus, host_gpus
from imgbuild.doctor import hardware, interpreter, toolchain
from imgbuild.doctor.checks import HostCheck
from imgbuild.doctor.engine import engine_checks
from imgbuild.doctor.libraries import library_checks


@dataclass(frozen=True)
class HostReport:
    """The checks of a host, and which cells it can run."""

    checks: tuple[HostCheck, ...]
    cells: tuple[hardware.Fit, ...]

    @property
    def ok(self) -> bool:
        return all(check.status != "failed" for check in self.checks)

    def summary(self) -> dict[str, object]:
        """The report as `doctor --json` shows it."""
        return {"ok": self.ok, **asdict(self)}


def examine(cells: Sequence[Cell], python: str | None = None, allow_unknown: bool = False) -> HostReport:
    host = host_gpus()
    environment = environment_checks(python, host)
    fits = tuple(hardware.cell_fit(cell, host, allow_unknown) for cell in cells)
    checks = (*engine_checks(host), *hardware.gpu_checks(host), hardware.cells_check(fits, host), *environment)
    return HostReport(checks, fits)


def environment_checks(python: str | None, host: HostGpus) -> list[HostCheck]:
    found, toolkit = interpreter.inspect(python), toolchain.find_toolkit()
    return [
        interpreter.python_check(found),
        interpreter.torch_check(found, host),
        toolchain.home_check(toolkit, found),
        toolchain.nvcc_check(toolkit, found),
        toolchain.gcc_check(toolkit, found),
        *library_checks(found, toolkit.home),
    ]
