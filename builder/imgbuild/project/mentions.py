"""The paths and patterns that build files mention. It errs towards too many, since a missed one breaks a compile."""

import re

_COMMENT = re.compile(r"(^|\s)#.*")
# These say what the build leaves out, or are prose, or belong to a tool that builds nothing. An __init__.py is
# named to find the version in it, and following its imports would lead to all that the package ever opens.
_NOT_READ = re.compile(
    r"(exclude|ignore|omit|keywords|classifiers)[\w-]*\s*=\s*(\[[^\]]*\]|\([^)]*\)|.*(\n[ \t]+[^=\n]+$)*)"
    r"|^\s*(prune|(global-|recursive-)?exclude)\s.*|description\s*=\s*(\"[^\"]*\"|'[^']*')|=\s*\"\*\"|__init__\.py"
    r"|^\[tool[.:](ruff|black|isort|mypy|pyright|pylint|pytest|coverage|imgbuild)\b.*(\n(?!\[).*)*",
    re.M,
)
_STRING = re.compile(r"\"[^\"\n]*\"|'[^'\n]*'")
_IMPORT = re.compile(r"^[ \t]*(?:from|import) ([\w.]+)(?: import (.*))?", re.M)
_INCLUDE = re.compile(r'(?:#[ \t]*(?:include|embed)|\.incbin)[ \t\\]*[<"]([^>"\\\n]+)')
_PLACEHOLDER = re.compile(r"(\$?\{\w*\}|%[sd])(?=[\w{}-]*\.[a-z])")


def in_build_file(name: str, text: str) -> set[str]:
    """Of a Python file, only the strings and imports count."""
    text = _NOT_READ.sub("", _COMMENT.sub("", text))
    if name.endswith(".py"):
        strings = [string[1:-1] for string in _STRING.findall(text)]
        return in_command("\n".join(strings)) | set(map(_relative, strings)) | set(imported(text))
    return in_command(re.sub(r"(?m)^graft\s+(\S+)", r"\1/*", text))


def in_command(text: str) -> set[str]:
    words = re.findall(r"[\w.*+/-]+", _PLACEHOLDER.sub("*", text))
    return {_relative(re.sub(r"^-[ILl]", "", word)) for word in words}


def in_native_code(text: str) -> set[str]:
    return set(map(_relative, _INCLUDE.findall(text)))


def imported(script: str) -> list[str]:
    """The files that a Python script's imports could be."""
    found = []
    for module, members in _IMPORT.findall(script):
        stem = module.replace(".", "/")
        found += [f"{stem}.py", *(f"{stem}/{member}.py" for member in ("__init__", *re.findall(r"\w+", members)))]
    return found


def _relative(path: str) -> str:
    return re.sub(r"^(\.{0,2}/)+", "", path).rstrip("/")
