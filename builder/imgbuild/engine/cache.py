"""Tells what imgbuild's builds left on an engine from what others' did."""

import json
import re
from typing import Any

from imgbuild.engine.connect import Engine
from imgbuild.engine.failures import translated
from imgbuild.engine.images import Image

# Every step of the templates names one of these.
_OURS = re.compile(r"/imgbuild/|/layer/|\[(tools|nvcc|toolchain|cell|wheel) +\d+/\d+\]")


def last_step_sets(engine: Engine, image: Image, label: str) -> bool:
    with translated(f"reading the history of {image.id}"):
        return label in engine.api.history(image.id)[0]["CreatedBy"]


def prune_cache(engine: Engine) -> int:
    """Removes the records that no image uses, and returns the bytes freed. Podman keeps no such cache."""
    if engine.podman:
        return 0
    with translated("pruning the build cache"):
        records = engine.api.df().get("BuildCache") or []
        waiting, freed = _unused(records), 0
        # A record goes only after its children.
        while waiting:
            done = _prune(engine, waiting)
            if not done.get("CachesDeleted"):
                break
            waiting -= set(done["CachesDeleted"])
            freed += done["SpaceReclaimed"]
        return freed


def _unused(records: list[dict[str, Any]]) -> set[str]:
    ours = {record["ID"] for record in records if _OURS.search(record.get("Description") or "")}
    # The templates' short shell steps have no mark of their own, but stand on a step that has.
    while (
        children := {r["ID"] for r in records if ours & {r.get("Parent"), *(r.get("Parents") or ())}} - ours
    ):
        ours |= children
    return {r["ID"] for r in records if r["ID"] in ours and not r.get("InUse") and not r.get("Shared")}


def _prune(engine: Engine, ids: set[str]) -> dict[str, Any]:
    api = engine.api
    # The filter takes one value, which is a regular expression.
    filters = json.dumps({"id": {"|".join(sorted(ids)): True}})
    reply = api.post(f"{api.base_url}/build/prune", params={"filters": filters}, timeout=api.timeout)
    reply.raise_for_status()
    return dict(reply.json())
