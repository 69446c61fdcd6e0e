"""What GitHub Actions makes of a command: steps that fold in the log, and a job summary."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from imgbuild.cli.output import say, warn


def in_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


@contextmanager
def group(title: str) -> Iterator[None]:
    """Folds what is printed inside. GitHub does not nest groups, so neither should callers."""
    if not in_actions():
        yield
        return
    # A line break in the title would start a workflow command of its own.
    say("::group::" + title.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
    try:
        yield
    finally:
        say("::endgroup::")


def summary(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Adds a table to the job's summary, where there is one."""
    path = os.environ.get("GITHUB_STEP_SUMMARY")
    if not path:
        return
    try:
        with open(path, "a", encoding="utf-8", errors="replace") as file:
            file.write(f"### {_literal(title)}\n\n{markdown_table(header, rows)}\n\n")
    except OSError as error:
        warn(f"cannot write the job summary to {path}: {error.strerror}")


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [[_literal(text) for text in row] for row in (header, *rows)]
    lines.insert(1, ["---"] * len(header))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def set_outputs(**values: str) -> None:
    """Gives later steps `steps.ID.outputs.NAME`. Each value is one line."""
    if path := os.environ.get("GITHUB_OUTPUT"):
        with open(path, "a", encoding="utf-8") as file:
            file.writelines(f"{name}={' '.join(value.splitlines())}\n" for name, value in values.items())
