"""The result of one smoke test, and its stored form."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

from imgbuild.errors import BadInput

VERSION = 1

Status = Literal["passed", "failed", "skipped"]
GpuMode = Literal["auto", "require", "skip"]
T = TypeVar("T")


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str
    seconds: float = 0.0

    @property
    def needs_gpu(self) -> bool:
        return self.name.startswith("gpu-")


@dataclass(frozen=True)
class Report:
    cell: str  # its id
    expectations: dict[str, Any]
    image_key: str  # of the image's layers and config, so the same in every store
    inputs: str | None  # the input hash, where the image has that label
    size_bytes: int
    probe: str  # the probe's version
    gpu: str | None
    driver: str | None
    date: str  # ISO 8601, in UTC
    seconds: float
    checks: tuple[Check, ...]

    @property
    def failures(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if check.status == "failed")

    @property
    def passed(self) -> bool:
        """Nothing failed, and something was checked."""
        return not self.failures and any(check.status == "passed" for check in self.checks)

    @property
    def gpu_verified(self) -> bool:
        """The report passed, with every GPU check, on a named GPU."""
        statuses = {check.status for check in self.checks if check.needs_gpu}
        return self.passed and self.gpu is not None and statuses == {"passed"}

    def satisfies(self, gpu: GpuMode) -> bool:
        """Whether `test --gpu MODE` succeeds. A missing GPU is not the image's fault, and fails no check."""
        return self.gpu_verified if gpu == "require" else self.passed

    def summary(self, image: str) -> dict[str, object]:
        """The report as `test --json` shows it."""
        return {
            "cell": self.cell,
            "image": image,
            "passed": self.passed,
            "gpu_verified": self.gpu_verified,
            "gpu": self.gpu,
            "driver": self.driver,
            "seconds": self.seconds,
            "checks": [asdict(check) for check in self.checks],
        }

    def dumps(self) -> str:
        verdicts = {"passed": self.passed, "gpu_verified": self.gpu_verified}
        return json.dumps({"version": VERSION, **verdicts, **asdict(self)}, indent=2) + "\n"


def loads(content: bytes | str, place: Path | str = "report") -> Report:
    """The verdicts are worked out from the checks again; the stored ones are for other readers."""
    try:
        data = json.loads(content)
        if (version := _field(data, "version", int)) > VERSION:
            raise BadInput(
                f"{place}: this smoke report has format {version}, and this imgbuild reads up to {VERSION}",
                "upgrade imgbuild",
            )
        return Report(
            cell=_field(data, "cell", str),
            expectations=_field(data, "expectations", dict),
            image_key=_field(data, "image_key", str),
            inputs=_optional_text(data, "inputs"),
            size_bytes=_field(data, "size_bytes", int),
            probe=_field(data, "probe", str),
            gpu=_optional_text(data, "gpu"),
            driver=_optional_text(data, "driver"),
            date=_field(data, "date", str),
            seconds=_seconds(data),
            checks=tuple(read_check(check) for check in _field(data, "checks", list)),
        )
    except ValueError as error:
        raise BadInput(f"{place}: not a smoke report: {error}") from error


def read_check(data: Any) -> Check:
    """Raises ValueError for anything that is not a check."""
    name = _field(data, "name", str)
    if data.get("status") not in get_args(Status):
        raise ValueError(f"check {name} has the unknown status {data.get('status')!r}")
    return Check(name, data["status"], _field(data, "detail", str), _seconds(data))


def _field(data: Any, key: str, kind: type[T]) -> T:
    value = data.get(key) if isinstance(data, dict) else None
    if not isinstance(value, kind) or isinstance(value, bool):
        raise ValueError(f"{key} is missing, or is not of type {kind.__name__}")
    return value


def _optional_text(data: dict[str, Any], key: str) -> str | None:
    return None if data.get(key) is None else _field(data, key, str)


def _seconds(data: dict[str, Any]) -> float:
    value = data.get("seconds")
    if not isinstance(value, int | float) or not 0 <= value < 1e9:
        raise ValueError("seconds is missing, or is no duration")
    return float(value)
