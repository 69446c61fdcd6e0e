"""Finds the compiler settings in a CMake file, leaving out defaults and other systems' branches."""

import re
from collections.abc import Iterator
from pathlib import Path

from imgbuild.extensions.flags import ARCH_LIST, SELECTIVE, Flag, Setting, cmake_archs, settings_in
from imgbuild.project.tree import read_text

_TOKEN = re.compile(r'#\[(=*)\[.*?\]\1\]|#[^\n]*|"(?:\\.|[^"\\])*"|[()]|[^\s()#"]+', re.S)
_OTHER_SYSTEM = re.compile(r"(MSVC|WIN32|APPLE|MINGW|ANDROID)( AND .*)?")
_ARCHS_CHOSEN = re.compile(rf"CUDA_ARCHITECTURES|CUDAARCHS|{ARCH_LIST}")
_NOT_FLAGS = re.compile(r"message|option|if|elseif|check_\w+")
_Words = list[tuple[int, str]]


def cmake_flags(path: Path, name: str) -> list[Flag]:
    flags = []
    conditions: list[str] = []
    for command, words in _commands(read_text(path)):
        text = " ".join(word for _, word in words)
        if command == "if":
            conditions.append(text)
        elif command in ("elseif", "else") and conditions:
            conditions[-1] = f"{text} NOT ({conditions[-1]})".strip()
        elif command == "endif":
            conditions = conditions[:-1]
        if _NOT_FLAGS.fullmatch(command) or re.match(r"(REGEX )?(REPLACE|REMOVE_ITEM|FIND|MATCH)", text):
            continue
        if not any(_OTHER_SYSTEM.fullmatch(condition) for condition in conditions):
            guarded = any(map(SELECTIVE.search, conditions))
            found = _settings(command, words)
            flags += [Flag(name, n, *s, guarded) for n, s in found if not _is_default(s, " ".join(conditions))]
    return flags


def _is_default(setting: Setting, conditions: str) -> bool:
    return setting[0] != "std" and bool(_ARCHS_CHOSEN.search(conditions))


def _commands(text: str) -> Iterator[tuple[str, _Words]]:
    command, depth, line, position = "", 0, 1, 0
    words: _Words = []
    for token in _TOKEN.finditer(text):
        line, position = line + text.count("\n", position, token.start()), token.start()
        if token[0] in "()":
            depth = depth + 1 if token[0] == "(" else max(depth - 1, 0)
            if not depth:
                yield command, words
                words = []
        elif token[0].startswith("#"):
            continue
        elif depth:
            words.append((line, token[0].strip('"')))
        else:
            command = token[0].lower()


def _settings(command: str, words: _Words) -> Iterator[tuple[int, Setting]]:
    texts = [text for _, text in words]
    if command.endswith("select_nvcc_arch_flags") or "gencode" in command:
        yield 0, ("computed", "")
    for index, (line, text) in enumerate(words):
        takes_next = text in ("-arch", "-code", "--gpu-architecture")
        yield from ((line, s) for s in settings_in(" ".join(texts[index : index + 1 + takes_next])))
        is_variable = (command, index) == ("set", 0) or (command, index, texts[0]) == ("list", 1, "APPEND")
        if is_variable or (command.endswith(("property", "properties")) and not command.startswith("get")):
            yield from ((line, s) for s in _assigned(text, texts[index + 1 :], command))


def _assigned(name: str, values: list[str], command: str) -> Iterator[Setting]:
    is_default = "CACHE" in values and "FORCE" not in values
    values = values[:1] if command.endswith("properties") else values
    value = re.sub(r" (CACHE|PARENT_SCOPE)\b.*", "", " ".join(values), flags=re.S)
    if re.fullmatch(r"(CMAKE_)?(CXX|CUDA)_STANDARD", name) and re.fullmatch(r"\d\d", value):
        yield "std", f"{name} {value}"
    elif name == ("CMAKE_" if command in ("set", "list") else "") + "CUDA_ARCHITECTURES" and not is_default:
        yield from cmake_archs(value)
    elif name in (ARCH_LIST, f"ENV{{{ARCH_LIST}}}") and command == "set" and not is_default and "$" not in value:
        yield "overwrite", ""
