"""Keeps credentials out of errors and logs."""

import re

_SECRETS = (
    # Up to the last @, because a password may hold one.
    (re.compile(r"(?i)(://|%3A%2F%2F)(?:[^\s/\"]*@|(?:(?!%2F)[^\s/\"&])*%40)"), r"\1***@"),
    (re.compile(r"(?i)\b([a-z][a-z0-9+.-]*://[^\s?\"']*)\?[^\s\"']+"), r"\1?***"),
    (re.compile(r"(?i)(\burl: /[^\s?]*)\?\S+"), r"\1?***"),
    (re.compile(r"(?i)\b(authorization[\"']?[:=] ?[\"']?(?:basic|bearer) )[^\s\"']+"), r"\1***"),
    (re.compile(r"(?i)\b(x-registry-(?:auth|config)[\"']?[:=] ?[\"']?)[^\s\"']+"), r"\1***"),
)


def redact(text: str) -> str:
    """The text without the credentials and query strings of its URLs, and without authorization headers."""
    for secret, replacement in _SECRETS:
        text = secret.sub(replacement, text)
    return text
