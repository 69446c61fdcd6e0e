"""setup.py and setup.cfg. The script is parsed, never run."""

import ast
import configparser
import re
from collections.abc import Iterable, Iterator

from imgbuild.errors import BadInput
from imgbuild.project.file import ProjectFile
from imgbuild.project.model import Declarations, Dependency, Link, Option, merge, unread
from imgbuild.project.python_syntax import called, holds_in_image, parse
from imgbuild.project.requirement import read_python, standard_name
from imgbuild.project.requirements import PipReader
from imgbuild.project.setup_py import Located, Setup, read_setup

# What a guard's left side is about, and the dependency that stands for it.
_GUARDED = (
    (re.compile(r"sys\.version_info(\[:\d\])?"), "python"),
    (re.compile(r".*(cuda_?ver|nvcc_?ver|bare_metal_version|version\.cuda).*", re.I), "cuda-version"),
    (re.compile(r".*torch(_?ver|\.__version__).*", re.I), "torch"),
)
_BUILDS_CUDA = re.compile(r"CUDA_HOME( is not None)?|not SKIP_CUDA_BUILD")


def read_setup_py(source: ProjectFile) -> Declarations:
    try:
        module = parse(source.path)
    except BadInput as error:  # not fatal: the cell's Python may know syntax that this one does not
        warning = error.message.replace(str(source.path), source.name) + "; left out"
        return Declarations(files=(source.name,), warnings=(warning,))
    return merge(
        [
            _arguments(read_setup(module, source.path.parent), source),
            *(_arch_list(statement, source) + _guard(statement, source) for statement in _unconditional(module.body)),
            Declarations(links=tuple(_dependency_links(module, source))),
        ]
    )


def _arguments(setup: Setup, source: ProjectFile) -> Declarations:
    """What setuptools makes of its arguments, from either file."""
    python = setup.python_requires
    parts = [
        Declarations(files=(source.name,), name=setup.name.text if setup.name else ""),
        read_python(python.text, source.place(python.line)) if python else Declarations(),
        _requirements(setup.install_requires, source),
        _requirements(setup.setup_requires, source).with_role("build"),
    ]
    for key, lines in setup.extras_require.items():
        # A key is `extra`, `extra:marker`, or `:marker` for what needs no extra.
        extra, _, marker = key.partition(":")
        found = _requirements((Located(f"{x.text} ; {marker}", x.line) if marker else x for x in lines), source)
        parts.append(Declarations(options=(Option.extra(extra, source.name, found),)) if extra else found)
    return merge(parts)


def _requirements(lines: Iterable[Located], source: ProjectFile) -> Declarations:
    pip = PipReader()
    return merge([pip.line(item.text, source, item.line) for item in lines])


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
    """The floor that a guard sets: `assert torch_ver >= [1, 8]`, or `if cuda_version < Version("11.6"): raise`."""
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
    return Declarations(
        dependencies=(Dependency(name, source.place(statement.lineno), f">={floor}", role="constraint"),)
    )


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
    except (configparser.Error, AttributeError) as error:
        invalid = unread(source.place(getattr(error, "lineno", 0)), "not a valid configuration file")
        return Declarations(files=(source.name,)) + invalid
    name = config.get("metadata", "name", fallback="") or ""
    if not any(section.startswith("options") for section in config):
        return Declarations(name=name)

    def located(value: str, written: str) -> Located:
        found = re.search(rf"(^|=)[ \t]*{re.escape(written)}[ \t]*$", text, re.MULTILINE)
        return Located(value, text.count("\n", 0, found.start() if found else 0) + 1)

    def lines(value: str | None) -> tuple[Located, ...]:
        value = value or ""
        if value.strip().startswith("file:"):
            names = value.strip().removeprefix("file:").split(",")
            return tuple(located(f'-r "{name.strip()}"', value.strip()) for name in names)
        # On one line a semicolon separates requirements, unless what follows is a marker.
        if "\n" not in value and not standard_name(value):
            return tuple(located(part, value) for part in value.split(";") if part)
        return tuple(located(line, line) for line in value.splitlines() if line)

    def lists(section: str) -> dict[str, tuple[Located, ...]]:
        return {key: lines(value) for key, value in config[section].items()} if section in config else {}

    options = {key.replace("-", "_"): value for key, value in lists("options").items()}
    setup = Setup(
        Located(name, 0),
        next(iter(options.get("python_requires", ())), None),
        options.get("install_requires", ()),
        options.get("setup_requires", ()),
        lists("options.extras_require"),
    )
    return _arguments(setup, source)
