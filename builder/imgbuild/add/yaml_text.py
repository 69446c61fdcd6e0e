"""Edits YAML by changing a few characters of its text, so that all the rest stays as its author wrote it."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import yaml

from imgbuild.matrix.nodes import fold_key

_LINE_END = re.compile(r"\r*\n|\r|\Z")
# The matrix's reader allows these, and PyYAML's parser does not. One character stands for each, so places hold.
_BLANKS = re.compile("[\t\x1a\ufeff]")
_NOT_YAML = re.compile("[\x80-\x9f\u2028\u2029\ud800-\udfff\ufffd-\uffff]")


@dataclass
class Span:
    """A YAML value with its place in the text. A mapping's children are its keys and values in turn."""

    kind: str  # "text", "empty", "list", "mapping" or "alias", whose one child is what it names
    start: int  # its anchor included
    end: int
    value: str = ""
    anchor: str | None = None
    quoted: bool = False
    flow: bool = False
    column: int = 0  # of a block list's dashes
    children: list["Span"] = field(default_factory=list)

    @property
    def target(self) -> "Span":
        return self.children[0] if self.kind == "alias" else self

    def items(self) -> list["Span"]:
        """The items, as the matrix's reader takes them: one value is a list, and lists in lists are spliced in."""
        if self.kind in ("list", "alias"):
            return [item for child in self.children for item in child.items()]
        return [] if self.kind == "empty" else [self]

    def own(self, key: str) -> "Span | None":
        pairs = zip(self.children[::2], self.children[1::2], strict=True)
        return next((value for name, value in pairs if fold_key(name.target.value) == key), None)

    def get(self, key: str) -> "Span | None":
        """The key's value, which may be merged in by `<<`."""
        merged = merge.items() if (merge := self.own("<<")) else []
        return self.own(key) or next(filter(None, (source.get(key) for source in merged)), None)


def scalar(value: str, *, quoted: bool = False) -> str:
    """Spells a text so that it reads the same in block and flow style."""
    plain = re.fullmatch(r"[A-Za-z][\w.+=<>!~*-]*", value, re.ASCII) and yaml.safe_load(value) == value
    return value if plain and not quoted else json.dumps(value)


@dataclass(frozen=True)
class YamlText:
    """The text of a valid matrix. Each edit gives a new one."""

    text: str

    @cached_property
    def root(self) -> Span:
        skipped = int(self.text.startswith("\ufeff"))  # the parser skips this one itself
        readable = self.text[:skipped] + _NOT_YAML.sub("?", _BLANKS.sub(" ", self.text[skipped:]))
        anchors: dict[str, Span] = {}
        opened = [Span("list", 0, 0)]
        for event in yaml.parse(readable, yaml.SafeLoader):
            if isinstance(event, yaml.CollectionEndEvent):
                done = opened.pop()
                done.end = _place(event.end_mark) if done.flow else done.children[-1].end
            elif isinstance(event, yaml.NodeEvent):
                opened[-1].children.append(span := self._span(event, anchors))
                if isinstance(event, yaml.CollectionStartEvent):
                    opened.append(span)
                if span.anchor:
                    anchors[span.anchor] = span
        return opened[0].items()[0]

    def _span(self, event: Any, anchors: dict[str, Span]) -> Span:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.AliasEvent):
            return Span("alias", start, end, children=[anchors[str(event.anchor)]])
        if isinstance(event, yaml.ScalarEvent):
            kind = "empty" if not event.style and event.value in ("", "~", "null", "Null", "NULL") else "text"
            end = start + len(self.text[start:end].rstrip())
            return Span(kind, start, end, event.value, event.anchor, quoted=bool(event.style))
        kind = "list" if isinstance(event, yaml.SequenceStartEvent) else "mapping"
        # The event ends before the first dash, or after it where the list is not indented.
        column = event.end_mark.column - (kind == "list" and self.text[end] != "-")
        return Span(kind, start, end, anchor=event.anchor, flow=bool(event.flow_style), column=column)

    def source(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def replaced(self, span: Span, new: str) -> "YamlText":
        """Writes `new` in a value's place. Its anchor is not kept."""
        return self._spliced(span.start, span.end, f" {new}" if span.start == span.end else new)

    def appended(self, collection: Span, new: str) -> "YamlText":
        """Adds an item to a list, or a `key: value` to a mapping, in the style of those that it has."""
        if not collection.flow:
            dash = "- " if collection.kind == "list" else ""
            return self._line_after(collection.end, f"{' ' * collection.column}{dash}{new}")
        if not collection.children:
            return self._spliced(collection.end - 1, collection.end - 1, new)
        last = collection.children[-1]
        first = last if collection.kind == "list" else collection.children[-2]
        indent = self.text[self._line_start(first.start) : first.start]
        if indent.strip() or self._line_end(last.end) >= collection.end:
            return self._spliced(last.end, last.end, f"{' ' * (last.start == last.end)}, {new}")
        if self.text[last.end :].lstrip(" ").startswith(","):
            return self._line_after(last.end, f"{indent}{new},")
        return self._line_after(last.end, f"{indent}{new}")._spliced(last.end, last.end, ",")

    def _line_start(self, place: int) -> int:
        return max(self.text.rfind(end, 0, place) for end in "\r\n") + 1

    def _line_end(self, place: int) -> int:
        return min(next(_LINE_END.finditer(self.text, place)).start(), len(self.text.rstrip("\x1a")))

    def _line_after(self, place: int, line: str) -> "YamlText":
        end = self._line_end(place)
        newline = next(_LINE_END.finditer(self.text, end))[0] or next(_LINE_END.finditer(self.text))[0] or "\n"
        return self._spliced(end, end, newline + line)

    def _spliced(self, start: int, end: int, new: str) -> "YamlText":
        return YamlText(self.text[:start] + new + self.text[end:])


def _place(mark: Any) -> int:
    return int(mark.index)
