"""Writes into each RUN a hash of what it mounts, for Podman, which would reuse the step's layer whatever that is."""

import hashlib
import os
import re
from pathlib import Path

from imgbuild.pipeline.export import Files
from imgbuild.project.tree import sha256

_COMMENT = re.compile(r"(?m)^ *#.*\n")
_FLAGS = re.compile(r"RUN (?:--\S+[\s\\]+)+")


def with_hashes(files: Files) -> Files:
    dockerfile = files["Dockerfile"]
    assert isinstance(dockerfile, bytes)
    stages: dict[str, str] = {}  # a hash of all that each has done so far
    stage, instructions = "", []
    for text in re.split(r"(?m)^(?=[A-Z]+ )", _COMMENT.sub("", dockerfile.decode())):
        if start := re.match(r"FROM (\S+)(?: AS (\S+))?", text):
            stage = start[2] or ""
            stages[stage] = stages.get(start[1], "")
        read = _hash(*_inputs(text, files, stages))
        if flags := _FLAGS.match(text):
            text = f"{flags[0]}: {read[:16]} && {text[flags.end() :]}"
        stages[stage] = _hash(stages.get(stage, ""), text.strip(), read)
        instructions.append(text)
    return {**files, "Dockerfile": "".join(instructions).encode()}


def _inputs(instruction: str, files: Files, stages: dict[str, str]) -> list[str]:
    if flags := _FLAGS.match(instruction):
        sources, others = re.findall(r"type=bind,source=([^\s,]+)", flags[0]), re.findall(r"from=([^\s,]+)", flags[0])
    else:
        sources, others = re.findall(r"^COPY (\w\S*)", instruction), re.findall(r"^COPY --from=(\S+)", instruction)
    # The host's files may hold a password, and do not change what a step makes.
    folders = tuple(f"{source}/" for source in sources if source != "host")
    names = sorted(name for name in files if f"{name}/".startswith(folders))
    return [*(stages.get(other, "") for other in others), *(_of_file(name, files[name]) for name in names)]


def _of_file(name: str, content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return _hash(name, hashlib.sha256(content).hexdigest())
    if content.is_symlink():
        return _hash(name, "link", os.readlink(content))
    return _hash(name, sha256(content), str(content.stat().st_mode & 0o100))


def _hash(*texts: str) -> str:
    return hashlib.sha256(repr(texts).encode()).hexdigest()
