"""The result of one examination."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["passed", "warning", "failed", "skipped"]


@dataclass(frozen=True)
class HostCheck:
    """The result of one check of the host."""

    name: str
    status: Status
    detail: str
    cure: str | None = None
