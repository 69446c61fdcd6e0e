"""conda environment files. They are read as nodes: that keeps line numbers, and repeated `pip:` keys."""

import re

import yaml

from imgbuild.errors import BadInput
from imgbuild.project.conda_spec import read_conda_spec
from imgbuild.project.file import ProjectFile
from imgbuild.project.model import Declarations, Link, merge, unread
from imgbuild.project.requirements import PipReader

_OTHER_SYSTEM = re.compile(r"#\s*\[\s*(?:win(?:64)?|osx|arm64|aarch64|not (?:linux|linux64|unix))\s*\]")


def looks_like_environment(text: str) -> bool:
    """Tells an environment from a training config or a Helm chart, without parsing either."""
    if not re.search(r"^ {0,4}[\"']?dependencies[\"']?\s*:", text, re.MULTILINE):
        return False
    return bool(re.search(r"^ {0,4}channels\s*:|[-\[,]\s*[\"']?(\S+::)?(python|pip|pytorch)\b", text, re.M))


def read_environment(source: ProjectFile) -> Declarations:
    lines = source.text().split("\n")
    top = _entries(_compose(source, lines))
    if not any(key == "dependencies" for key, _ in top):
        raise BadInput(f"{source.name}: not a conda environment file", "it has no `dependencies:` list")
    pip = PipReader()
    parts = [Declarations(files=(source.name,))]
    for key, node in top:
        if key == "name" and isinstance(node, yaml.ScalarNode):
            parts.append(Declarations(name=node.value))
        elif key == "channels":
            links = [Link("channel", str(item.value), source.place(_line(item))) for item in _scalars(node)]
            parts.append(Declarations(links=tuple(links)))
        elif key == "pip":
            parts.append(_pip_section(node, source, pip))
        elif key == "dependencies":
            wanted = [item for item in _items(node) if not _OTHER_SYSTEM.search(lines[_line(item) - 1])]
            parts.extend(_dependency(item, source, pip) for item in wanted)
    return merge(parts)


def _compose(source: ProjectFile, lines: list[str]) -> yaml.Node | None:
    try:
        text = "\n".join(line.expandtabs(2) for line in lines)
        return next(yaml.compose_all(text, Loader=yaml.SafeLoader), None)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 0
        raise BadInput(f"{source.place(line)}: not valid YAML", str(error.problem)) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInput(f"{source.name}: not valid YAML", str(error).partition("\n")[0]) from error


def _dependency(node: yaml.Node, source: ProjectFile, pip: PipReader) -> Declarations:
    place = source.place(_line(node))
    if isinstance(node, yaml.ScalarNode):
        # A pip list under `- pip` with no colon folds into this one scalar.
        first, *folded = re.split(r"\s+-\s+", node.value)
        rest = [pip.line(text, source, place.line + offset) for offset, text in enumerate(folded, start=1)]
        return merge([read_conda_spec(first, place) if first else Declarations(), *rest])
    sections = [value for key, value in _entries(node) if key.startswith("pip")]
    if not sections:
        return unread(place, "neither a conda package nor a pip section")
    return merge([_pip_section(section, source, pip) for section in sections])


def _pip_section(node: yaml.Node, source: ProjectFile, pip: PipReader) -> Declarations:
    return merge([pip.line(item.value, source, _line(item)) for item in _scalars(node)])


def _entries(node: yaml.Node | None) -> list[tuple[str, yaml.Node]]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return [(key.value.lower(), value) for key, value in pairs if isinstance(key, yaml.ScalarNode)]


def _items(node: yaml.Node) -> list[yaml.Node]:
    """A list's items, each once, though an alias may repeat them."""
    return list(dict.fromkeys(node.value)) if isinstance(node, yaml.SequenceNode) else [node]


def _scalars(node: yaml.Node) -> list[yaml.ScalarNode]:
    return [item for item in _items(node) if isinstance(item, yaml.ScalarNode)]


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1
