"""Finds the compiler settings in a Python build script, in the branches that an image would take."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from imgbuild.errors import BadInput
from imgbuild.extensions.flags import ARCH_LIST, SELECTIVE, Flag, Kind, settings_in
from imgbuild.project.python_syntax import called, holds_in_image, parse
from imgbuild.project.tree import read_text

# Text given to these is shown, searched for, or only a fallback: it does not reach a compiler.
_NOT_FLAGS = re.compile(r"print|warn(ing)?|info|debug|error|add_argument|remove|(starts|ends)with|getenv|get|search")
_TAKES_NEXT = ("-arch", "--gpu-architecture", "-code", "--gpu-code", "-std", "--std")


def python_flags(path: Path, name: str) -> list[Flag]:
    try:
        module = parse(path)
    except BadInput:
        return plain_flags(path, name)
    finder = _Finder(name, module)
    with suppress(RecursionError):
        finder.visit(module)
    return finder.flags


def plain_flags(path: Path, name: str) -> list[Flag]:
    """Line by line, for a file that cannot be parsed and in which # starts a comment."""
    lines = enumerate(read_text(path).split("\n"), 1)
    return [Flag(name, n, *setting) for n, line in lines for setting in settings_in(line.partition("#")[0])]


def _is_arch_list(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value == ARCH_LIST


def _is_environment(node: ast.expr) -> bool:
    return ast.unparse(node).endswith("environ")


class _Finder(ast.NodeVisitor):
    def __init__(self, name: str, module: ast.Module) -> None:
        self.flags: list[Flag] = []
        self._name = name
        self._tests: list[ast.expr] = []
        self._previous = ""
        self._copies: set[str] = set()  # the names that hold something made from the variable
        self._values: set[str] = set()  # those of them that hold its very value
        for node in ast.walk(module):
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value and self._reads_list(node.value):
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                names = {target.id for target in targets if isinstance(target, ast.Name)}
                self._copies |= names
                self._values |= names if self._given_list_is_set(node.value) else set()

    def generic_visit(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            self.visit(child)
            if isinstance(child, ast.If) and isinstance(child.body[-1], ast.Return) and self._holds(child.test):
                return

    def visit(self, node: ast.AST) -> None:
        match node:
            case ast.Expr(ast.Constant()) | ast.Compare() | ast.Raise() | ast.Assert() | ast.ExceptHandler():
                pass
            case ast.keyword("description" | "long_description" | "help"):
                pass
            case ast.Constant(str(text)):
                self._text(text, node)
            case ast.If(test, body, orelse):
                self._branches(test, body, orelse)
            case ast.IfExp(test, body, orelse):
                self._branches(test, [body], [orelse])
            case ast.Assign([ast.Subscript(owner, key), *_], value) if _is_arch_list(key):
                if _is_environment(owner):
                    self._overwrite(value)
            case ast.Call():
                self._call(node)
            case _:
                self.generic_visit(node)

    def _add(self, line: int, kind: Kind, value: str = "") -> None:
        guarded = any(SELECTIVE.search(ast.unparse(test)) for test in self._tests)
        self.flags.append(Flag(self._name, line, kind, value, guarded))

    def _text(self, text: str, node: ast.Constant) -> None:
        joined = f"{self._previous} {text}" if self._previous in _TAKES_NEXT else text
        self._previous = text
        for offset, line in enumerate(joined.split("\n")):
            for setting in settings_in(line):
                self._add(min(node.lineno + offset, node.end_lineno or node.lineno), *setting)

    def _branches(self, test: ast.expr, body: Sequence[ast.AST], orelse: Sequence[ast.AST]) -> None:
        holds = self._holds(test)
        undecided = [test] if holds is None else []
        outer, self._tests = self._tests, self._tests + undecided
        for node in [*body, *orelse] if holds is None else body if holds else orelse:
            self.visit(node)
        self._tests = outer

    def _call(self, call: ast.Call) -> None:
        match call:
            case ast.Call(ast.Attribute(_, "putenv"), [key, value]) if _is_arch_list(key):
                self._overwrite(value)
            case ast.Call(ast.Attribute(owner, "update"), arguments, keywords) if _is_environment(owner):
                pairs = [p for a in arguments if isinstance(a, ast.Dict) for p in zip(a.keys, a.values, strict=True)]
                values = [v for k, v in pairs if _is_arch_list(k)] + [k.value for k in keywords if k.arg == ARCH_LIST]
                for value in values:
                    self._overwrite(value)
            case ast.Call(ast.Attribute(_, "replace"), [_, new]):
                self.visit(new)
            case _ if "arch_flags" in called(call):
                self._add(call.lineno, "computed")
            case _ if not _NOT_FLAGS.fullmatch(called(call)):
                self.generic_visit(call)

    def _overwrite(self, value: ast.expr) -> None:
        # A script that has saved the value may be putting it back, and a module may only borrow the variable.
        restores = self._copies and not (isinstance(value, ast.Constant) and self._name == "setup.py")
        if not restores and not any(self._reads_list(node) for node in (value, *self._tests)):
            self._add(value.lineno, "overwrite")

    def _reads_list(self, node: ast.expr) -> bool:
        return any(_is_arch_list(n) or getattr(n, "id", None) in self._copies for n in ast.walk(node))

    def _holds(self, test: ast.expr) -> bool | None:
        return holds_in_image(test, self._given_list_is_set)

    def _given_list_is_set(self, test: ast.expr) -> bool | None:
        match test:
            case _ if not self._reads_list(test):
                return None
            case ast.Compare(left, [operator]) if _is_arch_list(left):
                return isinstance(operator, ast.In)
            case ast.Compare(_, [operator], [ast.Constant(None | "")]):
                return isinstance(operator, ast.IsNot | ast.NotEq)
            case ast.Call(_, [key, *_]) if _is_arch_list(key):
                return True
            case ast.Name(name) if name in self._values:
                return True
        return None
