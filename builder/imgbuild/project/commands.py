"""Follows commands as a shell would, with their folder and variables, and runs none of them."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from imgbuild.errors import BadInput
from imgbuild.project import wording
from imgbuild.project.file import ProjectFile
from imgbuild.project.findings import Findings, Standing, shown
from imgbuild.project.folders import Folders
from imgbuild.project.installers import is_unfilled
from imgbuild.project.installs import Step
from imgbuild.project.model import Stated
from imgbuild.project.shell import SCRIPT_FOLDER, Command, commands_in, expand

MAX_DEPTH = 8  # of scripts that run scripts
MAX_FOLDERS = 20  # of one PYTHONPATH

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.S)
_WRAPPERS = {"sudo", "time", "env", "nohup", "exec", "-H", "-E"}
_PYTHON = re.compile(r"i?python[\d.]*|\$\{?PYTHON\w*\}?")
_LAUNCHERS = {"torchrun", "accelerate", "deepspeed", "srun", "mpirun", "horovodrun", "streamlit"}
_HARMLESS = re.compile(
    r"echo|printf|ls|pwd|cat|which|mkdir|rm|chmod|set|SET|exit|return|true|yes|test|\[+|sleep|shift|read|eval|unset|tee"
    r"|grep|(?:de)?activate|virtualenv|nvidia-smi|nvcc|gcc|g\+\+|pytest|module|ldconfig|docker|import|from|print"
    r"|type|trap"
)
_SET_BY_THE_IMAGE = re.compile(
    r"\w*(?:PATH|HOME|ROOT|DIR|PREFIX|ARCH(?:S|_LIST|ITECTURES)?|_PROXY|TOKEN|KEY|SECRET|PASSWORD|VERSION)|FORCE_CUDA"
    r"|(?:CUDA|NVIDIA|CONDA|PIP|UV|LC|LD|DEBIAN|PYTHON|DISTUTILS|MACOSX)\w*|CC|CXX|MAX_JOBS|MAKEFLAGS|LANG\w*|TZ|SHELL"
    r"|USER|TERM|CMAKE_BUILD_PARALLEL_LEVEL",
    re.I,
)


@dataclass
class Shell:
    """The state of one page's or one script's commands."""

    folders: Folders
    findings: Findings
    variables: dict[str, str] = field(default_factory=dict)
    exported: dict[str, Stated] = field(default_factory=dict)  # and not yet used by a build
    stack: list[Path] = field(default_factory=list)
    depth: int = 0
    cloning_itself: bool = False  # whether the text has just said "clone this repository"

    def read(self, text: str, source: ProjectFile, line: int, standing: Standing) -> None:
        for command in commands_in(text, line):
            limited = standing.limited(command.conditional or wording.is_optional(command.comment))
            step = Step(self.folders, self.findings, source.place(command.line), limited)
            try:
                understood = self._run(command, step)
            except BadInput as error:
                self.findings.warn(error.message)
                continue
            if not understood and limited.installing and not limited.optional:
                self.findings.not_understood.append(shown(list(command.words), step.place))

    def script(self, source: ProjectFile, standing: Standing, words: list[str], sourced: bool = False) -> None:
        if self.depth >= MAX_DEPTH or not self.findings.is_new(source.name, standing):
            return
        folders, start = self.folders, self.folders.current
        given = {str(number): word for number, word in enumerate(words, 1)}
        variables = {**self.variables, **given, SCRIPT_FOLDER: str(source.path.parent)}
        inner = replace(self, variables=variables, stack=[], depth=self.depth + 1)
        folders.moved = True
        inner.read(source.text(), source, 1, standing)
        folders.current = folders.current if sourced else start

    def assign(self, name: str, value: str, step: Step | None) -> None:
        """Sets a variable. With the step that exports it, later builds see it."""
        self.variables[name] = value
        self._note_pythonpath(name, value)
        if step and not step.standing.optional:
            self.exported[name] = Stated(f"{name}={value}", step.place)

    def _note_pythonpath(self, name: str, value: str) -> None:
        if name == "PYTHONPATH":
            folders = (self.folders.find(word) for word in value.split(":")[:MAX_FOLDERS] if word)
            self.findings.pythonpath += [folder for folder in folders if folder and self.folders.has(folder)]

    def _run(self, command: Command, step: Step) -> bool:
        self.variables["PWD"] = str(self.folders.current)
        words: list[str] = []
        for word in command.words:
            value = expand(word, self.variables)
            words += value.split() if re.fullmatch(r"\$\{?\w+\}?", word) and value[:1] != "/" else [value]
        start = next((n for n, word in enumerate(words) if not (word in _WRAPPERS or _ASSIGNMENT.match(word))), None)
        exporting = start is not None and words[start] in ("export", "local")
        assigned = [found for word in (words if exporting else words[:start]) if (found := _ASSIGNMENT.match(word))]
        if start is None or exporting:
            for found in assigned:
                self.assign(found[1], found[2], step if "export" in words else None)
            return True
        for found in assigned:
            self._note_pythonpath(found[1], found[2])
        understood = self._dispatch(words[start:], step)
        if step.builds and not step.standing.optional:
            settings = [*self.exported.values(), *(Stated(found[0], step.place) for found in assigned)]
            self.findings.env += filter(_is_build_setting, settings)
            self.exported.clear()
        return understood

    def _dispatch(self, words: list[str], step: Step) -> bool:
        program, rest = words[0].rpartition("/")[2], words[1:]
        verb = next((word for word in rest if not word.startswith("-")), "")
        after = rest[rest.index(verb) + 1 :] if verb else []
        if program in ("cd", "pushd", "popd", "(", ")"):
            return self._move(program, verb if rest != ["-"] else self.variables.get("OLDPWD", "."))
        if _PYTHON.fullmatch(program) or program in _LAUNCHERS:
            return self._python(rest, step)
        if re.fullmatch(r"pip[\d.]*|mim", program):
            return step.pip(after) if verb == "install" else verb not in ("download", "wheel")
        if program in ("uv", "poetry") and verb in ("pip", "run", "venv"):
            return verb == "venv" or self._dispatch(after[:50] or [""] if verb == "run" else ["pip", *after], step)
        if program in ("conda", "mamba", "micromamba"):
            if verb == "env" and after[:1] in (["create"], ["update"]):
                return step.conda(after[1:], environment=True)
            if verb == "run":
                start = next((n for n, word in enumerate(after[:9]) if re.fullmatch(r"(pip|python)[\d.]*", word)), None)
                return start is not None and self._dispatch(after[start:], step)
            return step.conda(after, environment=False) if verb in ("install", "create") else True
        if program in ("apt", "apt-get"):
            return step.apt(rest[rest.index("install") + 1 :]) if "install" in rest else True
        if words[:2] == ["command", "-v"]:
            return True
        if program == "git":
            return self._git(rest, step)
        if program in ("bash", "sh", "zsh", "source", ".", "sbatch") or program.endswith((".sh", ".bash")):
            return self._shell(words, verb, step)
        # A line that starts with no program's name is output, or a drawing of folders.
        return bool(_HARMLESS.fullmatch(program)) or not re.fullmatch(r"[a-z$][\w.+{}-]*", program)

    def _move(self, program: str, target: str) -> bool:
        before = self.folders.current
        if program in ("pushd", "("):
            self.stack.append(before)
        if program in ("cd", "pushd"):
            self.folders.change(target or "~")
        elif program != "(" and self.stack:
            self.folders.current = self.stack.pop()
        self.variables["OLDPWD"] = str(before)
        return True

    def _git(self, words: list[str], step: Step) -> bool:
        folder = self.folders.current
        if words[:1] == ["-C"] and len(words) > 2:
            folder, words = self.folders.join(words[1]), words[2:]
        verb, *rest = words or [""]
        if verb == "clone":
            return step.clone(rest, self.cloning_itself)
        if verb in ("checkout", "switch", "reset"):
            return step.checkout(rest, folder)
        return verb in ("submodule", "pull", "fetch", "config", "status")

    def _python(self, words: list[str], step: Step) -> bool:
        for index, word in enumerate(words):
            rest = words[index + 1 :]
            if word in ("-c", "--version", "-V") or words[index : index + 2] == ["-m", "unittest"]:
                return True
            if word == "-m" and rest and rest[0] in ("pip", "mim", "venv", "virtualenv", "pytest"):
                return rest[0] == "venv" or self._dispatch(rest, step)
            if word == "-m" and rest and self._has_module(rest[0]):
                self.findings.scripts.append(Stated(rest[0], step.place))
                return True
            if word.rpartition("/")[2] == "setup.py":
                return step.setup_py(word, rest)
            if word.endswith(".py"):
                source = self._own_file(word)
                self.findings.scripts += [Stated(source.name, step.place)] if source else []
                return bool(source)
        return False

    def _has_module(self, name: str) -> bool:
        stem = name.replace(".", "/")
        return any(self._own_file(f"{top}{stem}{end}") for top in ("", "src/") for end in (".py", "/__main__.py"))

    def _shell(self, words: list[str], verb: str, step: Step) -> bool:
        if "-c" in words[:3] and self.depth < MAX_DEPTH:
            here = ProjectFile(self.folders.root / step.place.file, self.folders.root)
            replace(self, depth=self.depth + 1).read(f"( {verb} )", here, step.place.line, step.standing)
            return True
        # A launcher is often given the script that it runs.
        named = [(n, word) for n, word in enumerate(words) if word.endswith((".sh", ".bash"))]
        found = [(n, source) for n, word in named if (source := self._own_file(word))]
        for index, source in found:
            before = self.folders.current
            if not self.folders.has(self.folders.join(words[index])):
                depth = len(Path(words[index]).parts)
                start = source.path.parents[depth - 1] if depth <= len(source.path.parents) else before
                self.folders.current = start if self.folders.has(start) else self.folders.root
            self.script(source, step.standing, words[index + 1 :], sourced=words[0] in ("source", "."))
        return bool(found) or bool(re.search(r"activate|rc$|profile|conda\.sh", verb))

    def _own_file(self, word: str) -> ProjectFile | None:
        path = self.folders.script(word)
        return ProjectFile(path, self.folders.root) if path else None


def _is_build_setting(setting: Stated) -> bool:
    name, _, value = setting.value.partition("=")
    return not (_SET_BY_THE_IMAGE.fullmatch(name) or is_unfilled(value) or "/" in value)
