"""Makes an old extension compile for this image, with its sources untouched.

`fix_flags.py install --std 17` puts wrappers in place of nvcc and the host compilers, so run it only in a
build stage that is thrown away. They raise a lower C++ standard, give nvcc the architectures that
TORCH_CUDA_ARCH_LIST named at that moment, and run the real tool.
"""

import argparse
import os
import re
import shlex
import shutil
import signal
import sys
import tempfile
from pathlib import Path
from typing import Iterator, List, NamedTuple, Optional, Tuple

HOST_COMPILERS = ("gcc", "g++", "cc", "c++")

STANDARD = re.compile(r"""((?:^|[\s,"'])--?std[= ,](?:c|gnu)\+\+)(\w\w)\b""")
DRAFT_STANDARDS = {"98": 0, "0x": 11, "1y": 14, "1z": 17, "2a": 20, "2b": 23, "2c": 26}
STANDARD_OPTIONS = ("-std", "--std")
HOST_OPTIONS = ("-Xcompiler", "--compiler-options")
ARCH_OPTIONS = ("-gencode", "--generate-code", "-arch", "--gpu-architecture", "-code", "--gpu-code")
FILE_OPTIONS = ("-optf", "--options-file")
LANGUAGE_OPTIONS = ("-x", "--x")
# Their value is not nvcc's own, however much it looks like one of the options above.
FOREIGN = re.compile(r"-X\w+|--[\w-]+-options|-o|--output-file")
# With these nvcc accepts only one architecture.
VIRTUAL_PHASES = {"-ptx", "--ptx", "-optix-ir", "--optix-ir"}
SINGLE_PHASES = {"-cubin", "--cubin", "-E", "--preprocess", "-M", "-MM", "--generate-dependencies"}
FILE_WORD = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|\S)+""", re.S)


class Option(NamedTuple):
    name: str
    value: str
    words: Tuple[str, ...]  # as it was spelled


def parse_archs(text: str) -> List[Tuple[str, bool]]:
    """Turns "8.6;9.0+PTX" into [("86", False), ("90", True)]."""
    archs = []
    for word in re.findall(r"[^;,\s]+", text) or [""]:
        match = re.fullmatch(r"(\d+)\.(\d[af]?)(\+PTX)?", word)
        if not match:
            raise SystemExit(f"fix_flags: TORCH_CUDA_ARCH_LIST must be like '8.6;9.0+PTX', and is {text!r}")
        archs.append((match.group(1) + match.group(2), bool(match.group(3))))
    return archs


def raise_standard(text: str, std: int) -> str:
    def raised(match: "re.Match[str]") -> str:
        level = match.group(2)
        year = DRAFT_STANDARDS.get(level, int(level) if level.isdigit() else std)
        return f"{match.group(1)}{std}" if year < std else match.group(0)

    return STANDARD.sub(raised, text)


def unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "\"'" else word


def options(words: List[str]) -> Iterator[Option]:
    """Joins each option of interest with its value, whether after `=` or in the next word."""
    with_value = STANDARD_OPTIONS + ARCH_OPTIONS + FILE_OPTIONS + LANGUAGE_OPTIONS
    rest = iter(words)
    for word in rest:
        bare = unquoted(word).strip()
        name, separator, value = (*re.split(r"(=|\s+)", bare, maxsplit=1), "", "")[:3]
        following = next(rest, None) if not separator and (name in with_value or FOREIGN.fullmatch(name)) else None
        if following is not None:
            yield Option(name, unquoted(following), (word, following))
        else:
            yield (Option(name, unquoted(value), (word,)) if bare.startswith("-") else Option("", bare, (word,)))


class Rewrite:
    """One command line, with the files of options that it names."""

    def __init__(self, std: int, nvcc: bool) -> None:
        self.std = std
        self.nvcc = nvcc
        self.seen: List[Option] = []
        self.reading: List[str] = []

    def words(self, words: List[str]) -> List[str]:
        result: List[str] = []
        for option in options(words):
            self.seen.append(option)
            if option.name in STANDARD_OPTIONS + HOST_OPTIONS:
                result += self._raised(option)
            elif self.nvcc and option.name in FILE_OPTIONS:
                result += [option.name, ",".join(self._file(name) for name in option.value.split(","))]
            elif not option.name and option.value.startswith("@"):
                result.append("@" + self._file(option.value[1:]))
            elif not (self.nvcc and option.name in ARCH_OPTIONS):
                result += option.words
        return result

    def _raised(self, option: Option) -> List[str]:
        *before, last = option.words
        if before and option.name in STANDARD_OPTIONS:
            return [*before, raise_standard("-std=" + option.value, self.std)[len("-std=") :]]
        name, equals, value = last.partition("=")
        if unquoted(name).lstrip("\"'") in HOST_OPTIONS:
            return [name + equals + raise_standard(value, self.std)]
        return [*before, raise_standard(last, self.std)]

    def _file(self, name: str) -> str:
        """The name of a corrected copy, if the file needs one."""
        if name in self.reading or not os.path.isfile(name):
            return name
        words = FILE_WORD.findall(os.fsdecode(Path(name).read_bytes()))
        self.reading.append(name)
        corrected = self.words(words)
        self.reading.pop()
        if corrected == words:
            return name
        with tempfile.NamedTemporaryFile(prefix="fix-flags-", suffix=".rsp", delete=False) as copy:
            copy.write(os.fsencode(" ".join(corrected) + "\n"))
        return copy.name

    def arch_flags(self, archs: List[Tuple[str, bool]]) -> List[str]:
        names = {option.name for option in self.seen}
        cuda = any(
            option.value == "cu"
            if option.name in LANGUAGE_OPTIONS
            else not option.name and option.value.endswith(".cu")
            for option in self.seen
        )
        if not cuda and names.isdisjoint({*ARCH_OPTIONS, "-dlink", "--device-link"}):
            return []
        if names & (VIRTUAL_PHASES | SINGLE_PHASES):
            return [f"-arch={'compute' if names & VIRTUAL_PHASES else 'sm'}_{archs[0][0]}"]
        return [
            f"-gencode=arch=compute_{arch},code={kind}_{arch}"
            for arch, ptx in archs
            for kind in (("sm", "compute") if ptx else ("sm",))
        ]


def rewrite(words: List[str], std: int, archs: Optional[str] = None) -> List[str]:
    """A compiler's corrected arguments. `archs` is given for nvcc only."""
    command = Rewrite(std, nvcc=bool(archs))
    corrected = command.words(words)
    return command.arch_flags(parse_archs(archs)) + corrected if archs else corrected


def real_path(tool: Path) -> Path:
    """Where the program behind a tool's name is now. After an earlier install, that is not the wrapper."""
    found = next((str(path) for path in (aside(tool), tool) if path.exists()), None) or shutil.which(tool.name)
    if not found:
        raise SystemExit(f"fix_flags: {tool} does not exist, and there is no {tool.name} on PATH")
    return Path(found).resolve()


def aside(tool: Path) -> Path:
    # In the same folder, where nvcc looks for its nvcc.profile.
    return tool.with_name(f".{tool.name}.real")


def install(std: int, nvcc: Path, compilers: Path) -> None:
    archs = os.environ.get("TORCH_CUDA_ARCH_LIST", "")
    parse_archs(archs)
    # All are followed before any is replaced, since cc may be a link to gcc.
    reals = {tool: real_path(tool) for tool in (nvcc, *(compilers / name for name in HOST_COMPILERS))}
    # This script may be on a mount that is gone by the time a compiler runs.
    script = compilers / ".fix_flags.py"
    script.write_bytes(Path(__file__).read_bytes())
    for tool, found in reals.items():
        real = aside(found) if found in reals else found
        if found == tool:
            tool.rename(real)
        elif not aside(tool).exists():
            aside(tool).symlink_to(real)
        if os.path.lexists(tool):
            tool.unlink()
        command = [
            sys.executable,
            "-IS",
            str(script),
            "run",
            str(std),
            archs if tool == nvcc else "",
            str(real),
        ]
        tool.write_text(f'#!/bin/sh\nexec {" ".join(map(shlex.quote, command))} "$@"\n')
        tool.chmod(0o755)


def main(argv: List[str]) -> None:
    if argv[:1] == ["run"]:
        std, archs, real, *words = argv[1:]
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would pass that on
        os.execv(real, [real, *rewrite(words, int(std), archs)])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["install"])
    parser.add_argument("--std", type=int, required=True, help="the lowest C++ standard, such as 17")
    parser.add_argument("--nvcc", type=Path, default=Path("/usr/local/cuda/bin/nvcc"))
    parser.add_argument("--compilers", type=Path, default=Path("/usr/local/bin"), help="the folder of gcc and g++")
    arguments = parser.parse_args(argv)
    install(arguments.std, arguments.nvcc.parent.resolve() / arguments.nvcc.name, arguments.compilers.resolve())


if __name__ == "__main__":
    main(sys.argv[1:])
