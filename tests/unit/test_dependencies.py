import ast
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from imgbuild.decoding import parse_toml

ROOT = Path(__file__).parents[2]


def imported():
    for path in (ROOT / "builder").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_imported_distribution_is_declared():
    project = parse_toml((ROOT / "pyproject.toml").read_text())["project"]
    declared = {canonicalize_name(Requirement(text).name) for text in project["dependencies"]}
    owners = packages_distributions()
    modules = set(imported()) - sys.stdlib_module_names - {"imgbuild", "tomllib"}
    assert "requests" in modules
    assert [name for name in modules if declared.isdisjoint(map(canonicalize_name, owners.get(name, [name])))] == []
