"""Runs git with the user's own credentials, but never lets it prompt or hang."""

import os
import re
import select
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from imgbuild.cell import Pairs
from imgbuild.errors import BadInput, ImgbuildError, Unavailable
from imgbuild.redaction import public_url, scrub

# The same commit must give the same files whatever the user's configuration.
_CONFIG = ("core.autocrlf=false", "core.eol=lf", "core.symlinks=true", "core.hooksPath=/dev/null", "gc.auto=0")
# Inside a git hook these name the user's own repository.
_OTHER_REPOSITORY = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX)")
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
_NETWORK_TROUBLE = re.compile(
    r"could not resolve|failed to connect|couldn't connect|unable to connect|unable to look up|timed out"
    r"|connection (refused|reset|closed)|is unreachable|no route to host|early eof|rpc failed|empty reply"
    r"|returned error: (5\d\d|429)|recv failure|tunnel failed|certificate|\b(ssl|gnutls)[ _]",
    re.I,
)
_REFUSED = re.compile(r"could not read (username|password)|authentication failed|permission denied", re.I)
_CHATTER = re.compile(r"(remote: )?(.*\d+% \(|Enumerating|Total |Cloning into|Submodule |From |hint:)")


@dataclass(frozen=True)
class Git:
    """The git program, set up to fetch from one repository."""

    url: str
    mirrors: Pairs
    ca_bundle: Path | str | None
    stall_seconds: float  # long commands report their progress, so silence means a stall

    def run(self, folder: Path, *arguments: str) -> str:
        with tempfile.TemporaryFile() as output, self._start(folder, arguments, output) as process:
            try:
                messages = _messages(process, self.stall_seconds)
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
            if messages is None:
                raise Unavailable(f"cannot fetch {public_url(self.url)}: no answer for {self.stall_seconds:g} s")
            if process.returncode:
                raise self._error(messages)
            output.seek(0)
            return output.read().decode(errors="replace").strip()

    def _start(self, folder: Path, arguments: tuple[str, ...], output: IO[bytes]) -> "subprocess.Popen[bytes]":
        config = [word for setting in self._config() for word in ("-c", setting)]
        try:
            return subprocess.Popen(
                ["git", *config, *arguments],
                cwd=folder,
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                start_new_session=True,  # with no terminal, ssh cannot ask anything either
            )
        except FileNotFoundError:
            raise BadInput(f"git is needed to fetch {public_url(self.url)}", "install git") from None

    def _config(self) -> list[str]:
        rewrites = [f"url.{replacement}.insteadOf={prefix}" for prefix, replacement in self.mirrors]
        # Git refuses local submodules, so that a remote repository cannot pull in this host's files.
        local = any(url.startswith(("file://", "/")) for url in self._urls())
        return [*_CONFIG, *rewrites, *(["protocol.file.allow=always"] if local else [])]

    def _urls(self) -> list[str]:
        return [self.url, *(replacement for _, replacement in self.mirrors)]

    def _environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not _OTHER_REPOSITORY.fullmatch(name)}
        inherited.pop("SSH_ASKPASS", None)
        trust = {"GIT_SSL_CAINFO": str(Path(self.ca_bundle).absolute())} if self.ca_bundle else {}
        return {**inherited, **_NO_PROMPTS, **trust, "LC_ALL": "C"}

    def _error(self, messages: str) -> ImgbuildError:
        lines = (line.strip() for line in scrub(messages, *self._urls()).splitlines())
        said = list(dict.fromkeys(line for line in lines if line and not _CHATTER.match(line)))[-6:]
        summary = f"cannot fetch {public_url(self.url)}"
        if _REFUSED.search(messages):
            return BadInput(summary, *said, "check the URL, and that git can clone it without a prompt")
        unquoted = re.sub(r"'/[^'\n]*'|'\w+://[^'\n]*'", "", "\n".join(said))
        return (Unavailable if _NETWORK_TROUBLE.search(unquoted) else BadInput)(summary, *said)


def _messages(process: "subprocess.Popen[bytes]", stall_seconds: float) -> str | None:
    """Waits for the process and returns its standard error, or None if it falls silent."""
    messages, heard = b"", time.monotonic()
    while process.stderr and time.monotonic() - heard < stall_seconds:
        ended = process.poll() is not None
        ready = select.select([process.stderr], [], [], 0 if ended else 0.25)[0]
        if ready and (chunk := os.read(process.stderr.fileno(), 1 << 16)):
            messages, heard = messages + chunk, time.monotonic()
        elif ready or ended:  # a shared ssh connection may keep the pipe open after git has ended
            process.wait()
            return messages.decode(errors="replace")
    return None
