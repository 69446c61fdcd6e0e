"""The driver, the GPUs, and the cells that they can run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from imgbuild.cell import Cell
from imgbuild.compat import catalog, rules
from imgbuild.compat.archs import runs, serves
from imgbuild.compat.drivers import driver_floor, toolkit_driver
from imgbuild.compat.host import NOT_INSTALLED, HostGpu, HostGpus
from imgbuild.compat.versions import older
from imgbuild.doctor.checks import HostCheck


@dataclass(frozen=True)
class Fit:
    """Whether a cell runs on this host's driver and GPUs."""

    id: str
    runs: bool | None  # None: there is no GPU to judge by
    detail: str
    cure: str | None = None


def gpu_checks(host: HostGpus) -> list[HostCheck]:
    if host.problem == NOT_INSTALLED:
        detail = f"no NVIDIA driver found ({host.problem}): images build here, but nothing runs on a GPU"
        cure = "if there is an NVIDIA GPU, install its driver; in a container, start it with --gpus all"
        return [HostCheck("driver", "warning", detail, cure), HostCheck("gpus", "skipped", "no GPU found")]
    if host.driver is None:
        cure = "reboot if the driver was just upgraded; else reinstall it, and read `sudo dmesg | grep NVRM`"
        return [HostCheck("driver", "failed", str(host.problem), cure), HostCheck("gpus", "skipped", "no GPU found")]
    return [_driver(host.driver), _gpus(host)]


def cell_fit(cell: Cell, host: HostGpus, allow_unknown: bool) -> Fit:
    verdict = rules.check(cell, allow_unknown)
    if not verdict.ok:
        cure = f"use {verdict.suggestion}" if verdict.suggestion else "see `imgbuild check`"
        return Fit(cell.id, False, verdict.problems[0].message, cure)
    if host.driver is None or not host.gpus:
        return Fit(cell.id, None, "no GPU found")
    if older(host.driver, floor := driver_floor(cell.cuda)):
        return Fit(cell.id, False, f"CUDA {cell.cuda} needs driver {floor}", f"upgrade the driver to {floor}")
    fits = [_on_gpu(cell, gpu, host.driver) for gpu in dict.fromkeys(host.gpus)]
    cures = "; ".join(fit.cure for fit in fits if fit.cure) or None
    return Fit(cell.id, any(fit.runs for fit in fits), "; ".join(fit.detail for fit in fits), cures)


def cells_check(fits: Sequence[Fit], host: HostGpus) -> HostCheck:
    if not host.gpus:
        return HostCheck("cells", "skipped", "without a GPU, no cell can be said to run")
    running = sum(bool(fit.runs) for fit in fits)
    detail = f"{running} of {len(fits)} can run here, going by the compatibility data"
    if running:
        return HostCheck("cells", "passed", detail)
    return HostCheck("cells", "failed", detail, "`imgbuild resolve` chooses one for this GPU and driver")


def _driver(driver: str) -> HostCheck:
    served = [cuda for cuda in catalog.cuda_versions() if not older(driver, driver_floor(cuda))]
    if not served:
        return HostCheck("driver", "failed", f"{driver} is too old for any CUDA here", "upgrade the driver")
    return HostCheck("driver", "passed", f"{driver}, which runs native code of CUDA up to {served[-1]}")


def _gpus(host: HostGpus) -> HostCheck:
    listed = ", ".join(f"{count} x {gpu.name} ({gpu.arch})" for gpu, count in Counter(host.gpus).items())
    if host.problem:
        detail = "; ".join(filter(None, (listed, host.problem)))
        return HostCheck("gpus", "warning", detail, "run nvidia-smi to see more; a newer driver may help")
    return HostCheck("gpus", "passed", listed)


def _on_gpu(cell: Cell, gpu: HostGpu, driver: str) -> Fit:
    name = f"{gpu.name} ({gpu.arch})"
    services = (serves(cell, gpu.arch), runs(cell.archs, cell.archs[-1:], gpu.arch))
    if services[0] is None:
        return Fit(cell.id, False, f"cannot serve {name}", f"see `imgbuild resolve --gpu {gpu.arch}`")
    if services[1] is None:
        return Fit(cell.id, False, f"its archs leave out {name}", f"add {gpu.arch} to its gpus in the matrix")
    if "ptx" not in services:
        return Fit(cell.id, True, f"native code for {name}")
    if older(driver, needed := toolkit_driver(cell.cuda)):
        return Fit(cell.id, False, f"only PTX serves {name}", f"upgrade the driver to {needed}")
    return Fit(cell.id, True, f"PTX for {name}, compiled at first use")
