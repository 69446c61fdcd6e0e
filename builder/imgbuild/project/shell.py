"""Splits shell text, as scripts and READMEs write it, into simple commands."""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

MAX_LENGTH = 20_000  # of a line or a variable's value
MAX_UNROLLED = 2000  # commands in one text, beyond which a loop is read only once
SCRIPT_FOLDER = "IMGBUILD_SCRIPT_FOLDER"  # the variable that stands for $(dirname "$0")

_PROMPT = re.compile(r"^(?:(?:\([\w.-]+\) ?)?(?:[\w.-]+@[\w.:~/-]+)?[$>%] +|[!%](?=[a-z])|RUN +)")
_COMMENT = re.compile(r"""(?<=[\s=])(?:"[^"]*"|'[^']*')|(?:^|\s)#(.*)""")  # or a quoted text, which hides one
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? ?["']?([A-Z]\w*|eo[a-z]\b)|^: (['"])$""")  # or a comment made of quotes
_OPEN_ARRAY = re.compile(r"\w+=\([^)]*")
_ARRAY = re.compile(r"^(\w+)=\(([^()]*)\)")
_QUOTE = "[\"']"
_TYPESET = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
_NESTED = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\)){0,500}"  # with brackets that pair up, two deep
_REWRITES = (
    (re.compile(r"\$\{(\w+)\[[@*]\]\}"), r"${\1}"),
    (re.compile(r"\$\(pwd\)|`pwd`"), "${PWD}"),
    (
        re.compile(rf"\$\((?=\s*(?:cd|dirname|realpath|readlink)\b[^;|]{{0,80}}?(?:\$\{{?0|BASH_SOURCE)){_NESTED}\)"),
        f"${SCRIPT_FOLDER}",
    ),
    (re.compile(r"\$\([^()]*\)|`[^`]*`"), "${?}"),
    (re.compile(r"\s(?:\d?>>?|&>)(?!=)\s?(?:&\d|[^\s;)\"']+)"), " "),
    (re.compile(r"^(?:function +)?\w+ ?\(\)"), " "),
    (re.compile(r"&&|\s&(?=\s|$)"), " ; "),
)
_PLACEHOLDER = re.compile(r"<[A-Za-z][\w ./-]*>|\{[A-Za-z][\w ]*\}")
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?[-=]([^{}]*))?\})")
_KEYWORDS = {"then", "else", "do", "{", "}", "!"}
_DEPTH = {"if": 1, "case": 1, "fi": -1, "esac": -1}


@dataclass(frozen=True)
class Command:
    """One simple command. A subshell's brackets are the commands `(` and `)`."""

    words: tuple[str, ...]
    line: int
    comment: str = ""  # the one above its group of lines, and the one beside it
    conditional: bool = False  # under `if` or `case`, or after `||`


def commands_in(text: str, first_line: int = 1) -> list[Command]:
    found: list[Command] = []
    loops: list[tuple[int, Command]] = []
    depth = 0
    for number, line, comment in _logical_lines(text, first_line):
        for words, fallback in _split(line):
            while words and words[0] in _KEYWORDS:
                words = words[1:]
            if not words:
                continue
            command = Command(words, number, comment, bool(depth) or fallback)
            if words[0] in _DEPTH:
                depth = max(0, depth + _DEPTH[words[0]])
            elif words[0] in ("for", "while", "until"):
                loops.append((len(found), command))
            elif words[0] == "done" and loops:
                _unroll(found, *loops.pop())
            elif words[0] != "elif":
                found.append(command)
    return found


def expand(word: str, variables: Mapping[str, str]) -> str:
    """Fills in the variables that are known, and leaves the others as they are written."""

    def value(found: re.Match[str]) -> str:
        known = variables.get(found[1] or found[2], found[3])
        return found[0] if known is None or len(known) * word.count("$") > MAX_LENGTH else known

    return _VARIABLE.sub(value, word)


def _unroll(found: list[Command], start: int, loop: Command) -> None:
    values = loop.words[3:] if loop.words[0] == "for" else ()
    if values and len(found) + len(values) * (len(found) - start + 1) <= MAX_UNROLLED:
        rounds = ([replace(loop, words=(f"{loop.words[1]}={value}",)), *found[start:]] for value in values)
        found[start:] = [command for commands in rounds for command in commands]


def _logical_lines(text: str, first_line: int) -> Iterator[tuple[int, str, str]]:
    """Joins continued lines, each numbered by its first, and gives each the comments that speak of it."""
    pending: list[str] = []
    above: list[str] = []  # of a long comment, only the first and the last line say whom it is for
    in_comment, start, document_end = False, first_line, ""
    for number, written in enumerate([*text.split("\n"), ""], first_line):
        line = _PROMPT.sub("", written.strip()[:MAX_LENGTH]).translate(_TYPESET)
        if document_end:
            document_end = "" if line == document_end else document_end
            continue
        comment = next((found for found in _COMMENT.finditer(line) if found[1] is not None), None)
        line, beside = (line[: comment.start()], comment[1]) if comment else (line, "")
        if not line and written.strip():
            above, in_comment = [*above[:in_comment], beside[:500].strip()], True
            continue
        start = start if pending else number
        pending.append(line.rstrip().removesuffix("\\"))
        if line.rstrip().endswith("\\") or (line and ")" not in line and _OPEN_ARRAY.fullmatch(pending[0])):
            continue
        whole = " ".join(pending)[:MAX_LENGTH]
        yield start, whole, ". ".join([*above, beside[:500].strip()])
        document = _HERE_DOCUMENT.search(whole)
        pending, in_comment, document_end = [], False, (document[1] or document[2]) if document else ""
        above = above if line else []


def _split(line: str) -> Iterator[tuple[tuple[str, ...], bool]]:
    """The commands of a line, each with whether it runs only after a failure."""
    for pattern, replacement in _REWRITES:
        line = pattern.sub(replacement, line)
    line = _ARRAY.sub(lambda found: f"{found[1]}={shlex.quote(re.sub(_QUOTE, '', found[2]))}", line)
    line = _PLACEHOLDER.sub(lambda found: found[0].replace(" ", "_"), line)
    # `>` is no operator here, since people leave `torch>=1.7` unquoted, and a backslash is Windows's separator.
    lexer = shlex.shlex(line, posix=True, punctuation_chars=";|()")
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        tokens = list(lexer)
    except ValueError:
        tokens = line.split()
    words: list[str] = []
    fallback = False
    for token in [*tokens, ";"]:
        if token.strip(";|()") or not token:
            words.append(token)
            continue
        yield tuple(words), fallback
        yield from (((bracket,), False) for bracket in token if bracket in "()")
        words, fallback = [], "||" in token
