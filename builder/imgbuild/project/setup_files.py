"""setup.py and setup.cfg. The script is parsed, never run."""

import ast
import configparser
import re
from collections.abc import Iterator

from imgbuild.errors import BadInput
from imgbuild.project.file import ProjectFile
from imgbuild.project.model import Declarations, Dependency, Link, merge, unread
from imgbuild.project.python_syntax import called, holds_in_image, parse
from imgbuild.project.requirement import read_python, read_requirement
from imgbuild.project.requirements import PipReader, as_constraints
from imgbuild.project.setup_py import Located, read_setup

# What a guard's left side is about, and the dependency that stands for it.
_GUARDED = (
    (re.compile(r"sys\.version_info(\[:\d\])?"), "python"),
    (re.compile(r".*(cuda_?ver|nvcc_?ver|bare_metal_version|version\.cuda).*", re.I), "cuda-version"),
    (re.compile(r".*torch(_?ver|\.__version__).*", re.I), "torch"),
)
_BUILDS_CUDA = re.compile(r"CUDA_HOME( is not None)?|not SKIP_CUDA_BUILD")


def read_setup_py(source: ProjectFile) -> Declarations:
    try:
        setup, module = read_setup(source.path), parse(source.path)
    except BadInput as error:
        return Declarations(warnings=(error.message.replace(str(source.path), source.name) + "; left out",))

    def requirement(item: Located) -> Declarations:
        found_in = ProjectFile(item.file, source.root)
        return read_requirement(item.text, found_in.place(item.line), source.path.parent)

    python = setup.python_requires
    statements = list(_unconditional(module.body))
    return merge(
        [
            Declarations(files=(source.name,), name=setup.name.text if setup.name else ""),
            read_python(python.text, source.place(python.line)) if python else Declarations(),
            *map(requirement, setup.install_requires),
            as_constraints(merge([requirement(item) for item in setup.setup_requires])),
            *(_arch_list(statement, source) + _guard(statement, source) for statement in statements),
            Declarations(links=tuple(_dependency_links(module, source))),
        ]
    )


def _unconditional(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that every CUDA build on Linux runs."""
    for statement in statements:
        yield statement
        if isinstance(statement, ast.If):
            holds = bool(_BUILDS_CUDA.fullmatch(ast.unparse(statement.test))) or holds_in_image(statement.test)
            if holds is not None:
                yield from _unconditional(statement.body if holds else statement.orelse)


def _arch_list(statement: ast.stmt, source: ProjectFile) -> Declarations:
    match statement:
        case ast.Assign([ast.Subscript(_, ast.Constant("TORCH_CUDA_ARCH_LIST"))], ast.Constant(str(archs))):
            return Declarations(arch_lists=((source.place(statement.lineno), archs),))
    return Declarations()


def _guard(statement: ast.stmt, source: ProjectFile) -> Declarations:
    """`assert torch_ver >= [1, 8]`, or `if cuda_version < Version("11.6"): raise`."""
    match statement:
        case ast.Assert(ast.Compare(left, [ast.GtE()], [right])):
            pass
        case ast.If(ast.Compare(left, [ast.Lt()], [right]), [*_, last]) if _stops(last):
            pass
        case _:
            return Declarations()
    name = next((name for pattern, name in _GUARDED if pattern.fullmatch(ast.unparse(left))), None)
    parts = [node.value for node in ast.walk(right) if isinstance(node, ast.Constant)]
    floor = ".".join(map(str, parts))
    if not name or not re.fullmatch(r"\d\d?(\.\d+){1,2}", floor):
        return Declarations()
    return Declarations(dependencies=(Dependency(name, source.place(statement.lineno), f">={floor}", installed=False),))


def _stops(statement: ast.stmt) -> bool:
    call = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(statement, ast.Raise) or (isinstance(call, ast.Call) and called(call) == "exit")


def _dependency_links(module: ast.Module, source: ProjectFile) -> Iterator[Link]:
    for keyword in ast.walk(module):
        if isinstance(keyword, ast.keyword) and keyword.arg == "dependency_links":
            for node in ast.walk(keyword.value):
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    yield Link("index", node.value, source.place(node.lineno))


def read_setup_cfg(source: ProjectFile) -> Declarations:
    text = source.text()
    config = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        config.read_string(text)
    except (configparser.Error, AttributeError):
        return unread(source.place(), "not a valid configuration file")
    if not config.has_section("options"):
        return Declarations()

    def line_of(value: str) -> int:
        found = re.search(rf"(^|=)[ \t]*{re.escape(value)}[ \t]*$", text, re.MULTILINE)
        return text.count("\n", 0, found.start() if found else 0) + 1

    python, listed = (config.get("options", key, fallback="") or "" for key in ("python_requires", "install_requires"))
    lines = [(line, line_of(line)) for line in listed.splitlines() if line]
    if listed.startswith("file:"):
        lines = [(f"-r {name.strip()}", line_of(listed)) for name in listed.removeprefix("file:").split(",")]
    pip = PipReader()
    return merge(
        [
            Declarations(files=(source.name,), name=config.get("metadata", "name", fallback="") or ""),
            read_python(python, source.place(line_of(python))) if python else Declarations(),
            *(pip.line(line, source, number) for line, number in lines),
        ]
    )
