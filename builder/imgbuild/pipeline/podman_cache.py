"""Stamps each step with a hash of what it mounts, for Podman, which would reuse the step's layer whatever that is."""

import hashlib
from dataclasses import replace

from imgbuild.pipeline.context import Files
from imgbuild.project.tree import sha256
from imgbuild.recipe.model import CERTIFICATES, MIRRORS, Recipe, Step
from imgbuild.render.templates import step_text


def stamped(recipe: Recipe, files: Files) -> Recipe:
    done: dict[str | None, str] = {None: ""}  # a hash of all that each stage has done
    stages = []
    for stage in recipe.stages:
        steps = tuple(replace(step, stamp=_stamp(step, files, done)) for step in stage.steps)
        done[stage.name] = _hash(done[stage.parent], *map(step_text, steps))
        stages.append(replace(stage, steps=steps))
    return replace(recipe, stages=tuple(stages))


def _stamp(step: Step, files: Files, done: dict[str | None, str]) -> str:
    # The host's files do not change what a step makes.
    mounts = [mount for mount in step.mounts if mount not in (MIRRORS, CERTIFICATES)]
    folders = (f"{step.folder}/", *(f"{mount.source}/" for mount in mounts if not mount.stage))
    read: list[object] = [done[mount.stage] for mount in mounts if mount.stage]
    for name, content in sorted(item for item in files.items() if item[0].startswith(folders)):
        if isinstance(content, bytes):
            read.append((name, content))
        else:
            link = content.is_symlink()
            read.append((name, content.readlink()) if link else (name, sha256(content), content.stat().st_mode & 0o100))
    return _hash(*read)[:16]


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
