"""Reads the probe's output as it arrives."""

import json
from collections.abc import Callable

from imgbuild.smoke.report import Check, read_check


class Transcript:
    """The checks of one run of the probe. It names them first, so one that never reports fails."""

    def __init__(self, on_check: Callable[[Check], None]) -> None:
        self.checks: list[Check] = []
        self.gpu: str | None = None
        self.driver: str | None = None
        self.planned: list[str] = []  # the probe's order, which reports keep though checks end in any
        self._on_check = on_check

    def read(self, line: str) -> None:
        try:
            data = json.loads(line)
            if isinstance(data, dict) and isinstance(data.get("checks"), list):
                self.planned, self.gpu, self.driver = data["checks"], data.get("gpu"), data.get("driver")
                return
            check = read_check(data)
        except ValueError:
            return  # An image's Python may print as it starts.
        self.add(check)

    def add(self, check: Check) -> None:
        self.checks.append(check)
        self._on_check(check)

    def close(self, exit_code: int | None, stderr: str) -> None:
        """Ends the run, with a failure if it was cut short. `exit_code` is None where it ran out of time."""
        reported = {check.name for check in self.checks}
        missing = [name for name in self.planned if name not in reported]
        due = int(any(check.status == "failed" for check in self.checks))
        if self.planned and not missing and exit_code == due:
            return
        ending = "ran out of time" if exit_code is None else f"exited with {exit_code}"
        lost = f" with no result for {', '.join(missing)}" if missing else "" if reported else " with no result"
        last_words = [line[:400] for line in stderr.strip().splitlines()[-4:]]
        self.add(Check("probe", "failed", "\n".join([f"the probe {ending}{lost}", *last_words])))
