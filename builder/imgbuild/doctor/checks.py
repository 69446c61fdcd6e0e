"""The result of one examination."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["passed", "warning", "failed", "skipped"]


@dataclass(frozen=True)
class HostCheck:
    name: str
    status: Status
    detail: str
    cure: str | None = None
