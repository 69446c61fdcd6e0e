"""The JSON Schema of matrix.yaml, for editors. The reader has the last word, and allows more spellings."""

from collections.abc import Iterable
from typing import Any

from imgbuild.cell import SHIMS
from imgbuild.compat.frameworks import frameworks
from imgbuild.matrix import entries, extensions, load, matching, run_section, values
from imgbuild.platforms import PLATFORMS

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
# An editor's parser turns an unquoted 3.10 into a number.
_VERSION: Schema = {"type": ["string", "number"]}
_VARIABLE: Schema = {"pattern": f"^{values.ENV_NAME}$"}


def json_schema() -> Schema:
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "imgbuild matrix",
        **_mapping(load.KEYS, _TOP),
        "patternProperties": {r"^(x[-_]|\.)": {"description": "Ignored: a place for YAML anchors."}},
        "required": ["cells"],
        "definitions": {
            "cell": _mapping(entries.KEYS, _CELL),
            "exclusion": {**_mapping(matching.KEYS, _EXCLUSION), "minProperties": 1},
            "source": {"anyOf": [_TEXT, _source_mapping()]},
            "versions": _one_or_list(_VERSION),
            "requirements": _one_or_list({"type": "string", "pattern": "^[A-Za-z0-9][^/@]*(;.*)?$"}),
            "apt": _one_or_list(_matching(values.APT)),
            "env": _env(),
        },
    }


def _mapping(keys: Iterable[str], described: dict[str, tuple[Schema, str]]) -> Schema:
    """An object with the reader's own keys, so that one without a description fails here."""
    properties = {key: {"description": described[key][1], **described[key][0]} for key in keys}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _source_mapping() -> Schema:
    return {
        **_mapping(extensions.KEYS, _SOURCE),
        "oneOf": [{"required": [kind]} for kind in extensions.KINDS],
    }


def _env() -> Schema:
    variables = {
        "type": "object",
        "propertyNames": _VARIABLE,
        "additionalProperties": {"type": ["string", "number", "boolean", "null"]},
    }
    return _one_or_list({"anyOf": [variables, _matching(f"{values.ENV_NAME}=.*")]})


def _one_or_list(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item}]}


def _matching(pattern: str) -> Schema:
    return {"type": "string", "pattern": f"^{pattern}$"}


def _use(definition: str) -> Schema:
    # Draft 7 ignores whatever stands beside a $ref, descriptions included.
    return {"allOf": [{"$ref": f"#/definitions/{definition}"}]}


_RUN = {
    "volumes": (_one_or_list(_TEXT), "Files and folders to mount: SRC[:DST][:ro], with SRC relative to this file."),
    "ports": (
        _one_or_list({"type": ["string", "integer"]}),
        "Ports to publish: [[ADDRESS:]HOST:]PORT[/udp], on loopback unless an address is given.",
    ),
    "pythonpath": (_one_or_list(_TEXT), "Folders to import from, relative to this file."),
}
_TOP = {
    "version": ({"enum": [load.VERSION, str(load.VERSION)]}, "The version of this file's format."),
    "repository": (_TEXT, "Where images are tagged, such as registry.example.org/team/gpu."),
    "defaults": (_use("cell"), "What every cell starts from, unlisted ids included."),
    "cells": ({"type": "array", "items": _use("cell")}, "The cells. A list of versions multiplies."),
    "exclude": ({"type": "array", "items": _use("exclusion")}, "Removes each cell that has all of an entry."),
    "run": (_mapping(run_section.KEYS, _RUN), "What `imgbuild run` gives a container. It never changes an image."),
}
_CELL = {
    "cuda": (_use("versions"), "CUDA: 12.1, 12.1.1 or cu121."),
    **{
        name: (
            _use("versions"),
            f"{spec.title}: a release, its series for the newest patch, or none. It may end in +cu121.",
        )
        for name, spec in frameworks().items()
    },
    "cudnn": (_use("versions"), "cuDNN. Default: the one that the framework was built for."),
    "gcc": (_use("versions"), "gcc's major version."),
    "python": (_use("versions"), "Python, such as 3.10."),
    "nvcc": (_use("versions"), "nvcc of a neighbouring minor release. Default: the same as cuda."),
    "name": (_matching(values.NAME), "The cell's id and tag, for cells that would otherwise share one."),
    "platform": (
        _one_or_list({"enum": [name for each in PLATFORMS for name in (each.oci, each.debian, each.machine)]}),
        "The processor that the image is for. Default: this host's.",
    ),
    "base": (_TEXT, "A Debian or Ubuntu image to start from."),
    "archs": (_use("versions"), "The architectures to compile for, such as 8.6."),
    "gpus": (_one_or_list(_VERSION), "The GPUs to compile for, such as H100 or RTX 3070."),
    "packages": (_use("requirements"), "Python requirements, without options or URLs."),
    "overrides": (_use("requirements"), "Each replaces what any package or extension requires of that name."),
    "conda": (_one_or_list(_TEXT), "Packages of conda-forge, such as suitesparse or ffmpeg=6."),
    "as_of": (_TEXT, "A day, such as 2021-06-30. What the cell adds is solved as on that day."),
    "apt": (_use("apt"), "Packages of the base's distribution."),
    "shims": (
        _one_or_list({"enum": list(SHIMS)}),
        "What gives old sources the names that this cell's releases have removed.",
    ),
    "imports": (_one_or_list(_TEXT), "The scripts and modules whose imports `setup` proves. They change no image."),
    "env": (_use("env"), "Environment variables of the image. Values are literal text."),
    "prepend": (
        {"type": "object", "propertyNames": _VARIABLE, "additionalProperties": _one_or_list(_TEXT)},
        "Folders to put in front of search paths, such as PATH and PYTHONPATH.",
    ),
    "features": (_one_or_list({"enum": list(values.FEATURE_GROUPS)}), "What the framework's wheels lack."),
    "extensions": (_one_or_list(_use("source")), "What to compile: requirements, git URLs, folders, wheels."),
    "build_from": (
        _mapping(extensions.BUILDABLE, {k: (_use("source"), f"A source of {k}.") for k in extensions.BUILDABLE}),
        "Sources or wheels that replace the published framework.",
    ),
    "refresh": ({"type": "integer", "minimum": 0}, "Raise it to rebuild an otherwise unchanged cell."),
}
_EXCLUSION = _CELL | {"name": (_one_or_list(_matching(values.NAME)), "A cell's id or name.")}
_SOURCE = {
    "pypi": (_TEXT, "A requirement whose source archive is compiled."),
    "git": (_TEXT, "A git URL."),
    "path": (_TEXT, "A folder, relative to this file."),
    "wheel": (_TEXT, "A .whl file, relative to this file."),
    "name": (_matching(extensions.NAME), "Unique in the cell. Default: taken from the source."),
    "ref": (_VERSION, "A git branch, tag or commit."),
    "subdirectory": (_TEXT, "The folder of the source that holds its setup.py or pyproject.toml."),
    "mirrors": (
        {"type": "object", "additionalProperties": _TEXT},
        "Git URL prefixes and their replacements, for submodules too.",
    ),
    "apt": (_use("apt"), "Packages of the base's distribution that it needs."),
    "env": (_use("env"), "Environment variables while it compiles."),
    "requires": (_use("requirements"), "Requirements that its own files do not declare."),
    "before": (_TEXT, "A shell command to run in the source's root before the wheel is built."),
    "fix_flags": ({"type": "boolean"}, "Replace its hard-coded -gencode and -std flags with the cell's."),
    "cuda": ({"type": "boolean"}, "False for plain Python: the smoke test then expects no CUDA code in it."),
    "in_place": ({"type": "boolean"}, "Import it from the mounted checkout, with the compiled modules of its wheel."),
}
