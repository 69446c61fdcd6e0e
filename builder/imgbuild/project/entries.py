"""Chooses the scripts and modules that stand for a project's main uses. docs/resolve.md has a summary."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from imgbuild.errors import BadInput
from imgbuild.project.builds import Build, read_build
from imgbuild.project.file import ProjectFile
from imgbuild.project.finder import entries, is_inside, module_at, modules_in
from imgbuild.project.import_syntax import import_lines
from imgbuild.project.model import Place, Stated, first_of_each
from imgbuild.project.tree import is_generated

MOST = 8

# The main uses, the most central first.
_USES = (
    "main|train(ing)?|pretrain|finetune|opt|optimi[sz]e",
    "infer(ence)?|demo|generate|gen|render|sample|(txt|text|img|image)2(img|image|video|3d)",
    "test|eval|evaluate|evaluation",
    "run|predict",
)
_VAGUE = 3  # run_something.py is as often a side experiment
_FILLER = re.compile("my|net|model")
_ASIDE = re.compile(
    r"(pre|post)_?process\w*|prep|prepar\w+|process|download\w*|convert\w*|export\w*|extract\w*|create|make|merge|split|"
    r"data|datasets?|colmap|vis|viz|visuali[sz]\w+|view|viewer|plot\w*|gui|gradio|app|onnx|trt|tensorrt|"
    r"analy[sz]\w+|benchmarks?|setup|install|conf|conftest|configs?|options?|utils?|docker|docs?|notebooks?|"
    r"test(?!ing)[a-z]+|third|thirdparty|3rdparty|external|extern|vendor\w*|submodules?|deps|legacy|deprecated"
)
_CONVERSION = re.compile(r"[a-z]2[a-z]{2}|(^|_)to_")
_SCRIPT_FOLDERS = (".", "tools", "scripts", "demo")
_UNIT_TESTS = re.compile(r"^(import|from) (pytest|unittest)\b", re.MULTILINE)


def entry_points(root: Path, instructed: Sequence[Stated] = ()) -> list[Stated]:
    """Scripts relative to the root, or dotted modules, the most central first. `instructed` is what the README runs."""
    scripts, build = _Scripts(root), read_build(root, root)
    examples = list(_examples(root, build))
    run = first_of_each(Stated(name, item.place) for item in instructed if (name := scripts.locate(item)))
    told = [item for item in run if _is_central(item.place)]
    plain = [Stated(name, Place(name)) for name in scripts.names if _is_conventional(name)]
    # Deep in the tree, a test.py tests the code beside it.
    chosen = [
        i for i in told if _is_conventional(i.value) and not (i.value.count("/") > 1 and "test" in _stem(i.value))
    ]
    near = {*_SCRIPT_FOLDERS, *(_folder(item.value) for item in chosen)}
    chosen += [item for item in told if _use(item.value) < _VAGUE and _folder(item.value) in near]
    is_library = bool(examples) and not chosen
    chosen += [item for item in plain if _folder(item.value) in (["."] if is_library else near)]
    chosen.sort(key=lambda item: _use(item.value))
    if not is_library and not _trains(chosen):
        deeper = [item for item in plain if _use(item.value) == 0] or ([] if chosen else plain)
        # A project's main script is often named after its method.
        others = (i for i in run if i in told or (i.place.file.endswith("sh") and _use(i.value) >= _VAGUE))
        first = [item for item in others if item not in chosen and not _CONVERSION.search(_stem(item.value))][:1]
        chosen = deeper + chosen + first if deeper else first + chosen
    if is_library or not chosen:
        chosen += _library(root, build)
    if not _trains(chosen):
        chosen += examples
    # A script inside a package may load the rest by the names in a configuration file.
    chosen += [
        Stated(_folder(item.value), item.place) for item in chosen if _folder(item.value) in _main_packages(build)
    ]
    # `python -m train` is train.py.
    names = {item.value for item in chosen}
    return [item for item in first_of_each(chosen) if f"{item.value}.py" not in names][:MOST]


class _Scripts:
    """The scripts at the top and one folder down that are the project's own, and no helpers."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.submodules = re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", _text(root / ".gitmodules", root))
        folders = [e.name for e in entries(root) if e.is_dir(follow_symlinks=False) and self._is_own(e.name)]
        files = ((folder, entry.name) for folder in (".", *folders) for entry in entries(root / folder))
        self.names = [PurePosixPath(*file).as_posix() for file in files if file[1].endswith(".py")]
        self.names = [name for name in self.names if self._is_script(name)]

    def locate(self, item: Stated) -> str | None:
        """What a command means, though it may follow a `cd` or start with a made-up path."""
        if not item.value.endswith(".py"):
            path = item.value.replace(".", "/")
            forms = ((item.value, f"{path}.py"), (f"{item.value}.__main__", f"{path}/__main__.py"))
            return next((name for name, file in forms if self._is_script(file) or self._is_script(f"src/{file}")), None)
        beside = os.path.normpath(os.path.join(os.path.dirname(item.place.file), item.value))
        parts = PurePosixPath(item.value).parts
        tails = ["/".join(parts[start:]) for start in range(len(parts))]
        below = [name for name in self.names if name.endswith(f"/{tails[0]}")] if len(parts) < 3 else []
        # Only a made-up start is dropped: `other/train.py` is not this project's train.py.
        made_up = re.search(r"^[/~$<]|path.?to", item.value, re.I)
        names = [beside, *(tails if made_up else tails[:1]), *below]
        return next((name for name in names if self._is_script(name)), None)

    def _is_script(self, name: str) -> bool:
        path = PurePosixPath(name)
        file = self.root / name
        if path.is_absolute() or _is_aside(path.stem) or not os.path.isfile(file) or not is_inside(file, self.root):
            return False
        if not all(self._is_own(str(folder)) for folder in path.parents[:-1]):
            return False
        return not ("test" in name and _UNIT_TESTS.search(_text(self.root / name, self.root)))

    def _is_own(self, folder: str) -> bool:
        name, path = PurePosixPath(folder).name, self.root / folder
        if name.startswith(".") or name in ("test", "build") or _is_aside(name) or folder in self.submodules:
            return False
        return not (os.path.exists(path / ".git") or is_generated(path))


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name).lower())


def _is_aside(name: str) -> bool:
    return any(map(_ASIDE.fullmatch, _words(name)))


def _stem(entry: str) -> str:
    return PurePosixPath(entry).stem if entry.endswith(".py") else entry.rpartition(".")[2]


def _folder(entry: str) -> str:
    return str(PurePosixPath(entry).parent)


def _use(entry: str) -> int:
    """The rank of the use that the name's first telling word stands for."""
    words = [word for word in _words(_stem(entry)) if not _FILLER.fullmatch(word)]
    # Later in a name, these are as likely to mean something else.
    words[1:] = [word for word in words[1:] if word not in ("opt", "gen", "sample")]
    return next((rank for word in words for rank, use in enumerate(_USES) if re.fullmatch(use, word)), len(_USES))


def _is_conventional(entry: str) -> bool:
    """`eval.py` and `test_net.py` are. So is `train_coco.py`, at the top."""
    words = [word for word in _words(_stem(entry)) if not _FILLER.fullmatch(word)]
    if words == ["predict"] or not words or _use(words[0]) == len(_USES):  # predict.py is mostly a hosting service's
        return False
    return len(words) == 1 or (_folder(entry) == "." and words[0] in ("train", "main"))


def _is_central(place: Place) -> bool:
    """Whether a page speaks of the whole project, and not of one of its folders."""
    return _folder(place.file).lower() in (".", "doc", "docs")


def _trains(chosen: list[Stated]) -> bool:
    return any(_use(item.value) == 0 for item in chosen)


def _main_packages(build: Build) -> list[str]:
    """The package that has the project's name, else all that the project installs."""
    packages = [name for name in build.packages if not _is_aside(name) and name not in _SCRIPT_FOLDERS]
    return [name for name in packages if "".join(_words(name)) == "".join(_words(build.name))] or packages


def _library(root: Path, build: Build) -> list[Stated]:
    """Its packages, else the modules at its top. Where nothing is compiled, a file there may well be a script."""
    if packages := _main_packages(build):
        return [Stated(name, build.place) for name in packages]
    modules = (module_at(name, root / name) for name in modules_in(root) if not _is_aside(name) and "test" not in name)
    places = [(module, ProjectFile(module.file, root).place()) for module in modules if module and module.file]
    return [Stated(m.name if m.folders or build.compiled else place.file, place) for m, place in places]


def _examples(root: Path, build: Build) -> Iterator[Stated]:
    """The modules of the project's own packages that its README imports."""
    sources = dict(zip(build.packages, build.sources, strict=True))
    for entry in entries(root):
        text = _text(root / entry.name, root) if entry.name.lower().startswith("readme") else ""
        for statement in import_lines(re.sub(r"(?m)^[ \t]*(>>> )?", "", text)):
            names = [getattr(statement, "module", None) or alias.name for alias in getattr(statement, "names", ())]
            for name in names:
                top, *below = name.split(".")
                if top in sources and module_at(name, sources[top].joinpath(*below)):
                    yield Stated(name, Place(entry.name, statement.lineno))


def _text(path: Path, root: Path) -> str:
    file = ProjectFile(path, root)
    with suppress(BadInput):
        return file.text() if file.exists() else ""
    return ""
