"""The Python that uv is given. It describes itself and runs nothing else, so uv can start no build backend.

uv's `--no-build` would not do: it passes over every release that has only an archive, without a word.
"""

import hashlib
import shlex
import sys
from pathlib import Path

from imgbuild.files import cache_dir, write_atomically

# It names itself as the executable, so uv learns of no real one. It claims the cell's version, or uv would pass
# over the archives that the host's Python is too old for.
_SCRIPT = """#!/bin/sh
case "$*" in "-I "*"get_interpreter_info import main; main()") exec {python} -I -c '
import platform, sys
sys.executable = sys._base_executable = sys.argv[1]
platform.python_version = lambda: "{version}"
exec(sys.argv[-1])' "$0" "$@"
esac
echo "imgbuild lets uv run no code on this host" >&2
exit 1
"""


def inert_python(version: str) -> Path:
    """Writes the script for this version of Python, once. Whatever call it does not recognise fails."""
    patch = "" if version.count(".") > 1 else ".99"
    script = _SCRIPT.format(python=shlex.quote(sys.executable), version=version + patch)
    path = cache_dir() / "inert-python" / hashlib.sha256(script.encode()).hexdigest()[:16] / "python"
    if not path.is_file():
        write_atomically(path, script, 0o755)
    return path
