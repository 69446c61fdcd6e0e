"""From the bytes of a file that someone else's editor saved, to its text and its TOML."""

import codecs
import sys
from typing import Any

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def wide_encoding(content: bytes) -> str | None:
    """UTF-16 or UTF-32, where a byte order mark says so. Other signs of them depend on the format."""
    return next((encoding for mark, encoding in _MARKS if content.startswith(mark)), None)


def decode(content: bytes) -> str:
    """For files in which all that matters is ASCII: the bytes of a legacy code page are lost."""
    return content.decode(wide_encoding(content) or "utf-8-sig", "replace")


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError. The parser is imported late, since `imgbuild list` seldom needs it."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        return tomllib.loads(text)
    except RecursionError as error:
        raise ValueError(str(error)) from None
