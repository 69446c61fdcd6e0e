"""From the bytes of a file that someone else's editor saved, to its text and its TOML."""

import re
import sys
from typing import Any

from charset_normalizer import from_bytes

from imgbuild.errors import BadInput

UNDECODED = "\ufffd"
SAVE_AS_UTF8 = "save the file as UTF-8"


def encoding_of(content: bytes) -> str:
    """Names the form of Unicode in which to read the bytes.

    The other candidates are left out: given them, the library takes short files of good UTF-8 for a code page,
    or for UTF-16 without a byte order mark. Real text of that kind has a zero byte in its first character.
    """
    others = ["utf_16_le", "utf_16_be"] if 0 in content[:2] else ["utf_8"]
    match = from_bytes(content, cp_isolation=["utf_16", "utf_32", *others]).best()
    return match.encoding if match else "utf_8"


def decode(content: bytes) -> str:
    """Turns a file's bytes into text. What a legacy code page adds to ASCII becomes UNDECODED."""
    text = content.decode(encoding_of(content), "replace").replace("\ufeff", "")
    # YAML refuses these, or ends a comment at them. In Shift JIS a backslash can be a character's second byte.
    return re.sub(r"[\x80-\x9f\u2028\u2029\ufffd-\uffff]\\?", UNDECODED, text)


def decode_file(content: bytes, name: object) -> str:
    """Decodes a file that has to be text, and refuses it by name where it is not."""
    text = decode(content)
    refuse_stray_utf16(text, name)
    if "\0" in text:
        raise BadInput(f"{name}: not a text file", SAVE_AS_UTF8)
    return text


def refuse_stray_utf16(text: str, name: object) -> None:
    """Refuses decoded text in which some UTF-16 is left, as zero bytes between the letters."""
    if stray := re.search(r"([ -~]\0){4}", text):
        line = text.count("\n", 0, stray.start()) + 1
        problem = "the file mixes UTF-8 and UTF-16, as after PowerShell's >>"
        raise BadInput(f"{name}:{line}: {problem}", SAVE_AS_UTF8)


def parse_toml(text: str) -> dict[str, Any]:
    """Parses TOML, or raises ValueError. The parser is imported late, since it is seldom needed."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        return tomllib.loads(text)
    except RecursionError as error:
        raise ValueError(str(error)) from None
