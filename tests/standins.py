"""Stand-in programs, for the tools that need a GPU or gigabytes."""

import shlex


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def printing(path, text, status=0):
    return program(path, f"printf '%s\\n' {shlex.quote(text)}; exit {status}")
