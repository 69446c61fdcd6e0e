"""pyproject.toml: PEP 621, dependency groups, and where uv takes each package from."""

from dataclasses import replace

from packaging.utils import canonicalize_name

from imgbuild.project.file import ProjectFile
from imgbuild.project.model import Declarations, Dependency, Link, Option, ever_applies, merge
from imgbuild.project.poetry import read_poetry
from imgbuild.project.requirement import from_table, read_python, read_requirement
from imgbuild.project.requirements import PipReader
from imgbuild.project.toml_file import Table, TomlFile, load_toml, strings, tables


def read_pyproject(source: ProjectFile) -> Declarations:
    toml = load_toml(source)
    project, uv = toml.table("project"), toml.table("tool", "uv")
    pythons = strings(project.get("requires-python"))
    bounds = [
        _listed(toml, uv.get("override-dependencies"), "override-dependencies"),
        _listed(toml, uv.get("constraint-dependencies"), "constraint-dependencies"),
    ]
    return merge(
        [
            Declarations(files=(source.name,), name="".join(strings(project.get("name"))), options=_options(toml)),
            *(read_python(text, toml.place("requires-python")) for text in pythons),
            _with_sources(toml, _listed(toml, project.get("dependencies"), "dependencies"), ""),
            _dynamic(toml, "dependencies"),
            read_poetry(toml),
            Declarations(links=_general_indexes(toml)),
            merge(bounds).with_role("constraint"),
            _listed(toml, toml.table("build-system").get("requires"), "build-system").with_role("build"),
        ]
    )


def _listed(toml: TomlFile, value: object, *after: str) -> Declarations:
    folder = toml.source.path.parent
    return merge([read_requirement(text, toml.place(text, *after), folder) for text in strings(value)])


def _options(toml: TomlFile) -> tuple[Option, ...]:
    options = []
    for keys in (("project", "optional-dependencies"), ("dependency-groups",)):
        for name, value in toml.table(*keys).items():
            declarations = _with_sources(toml, _listed(toml, value, keys[-1], name), name)
            options.append(Option.extra(name, toml.source.name, declarations))
    for name in toml.table("tool", "setuptools", "dynamic", "optional-dependencies"):
        options.append(Option.extra(name, toml.source.name, _dynamic(toml, "optional-dependencies", name)))
    return tuple(options)


def _dynamic(toml: TomlFile, *keys: str) -> Declarations:
    names = strings(toml.table("tool", "setuptools", "dynamic", *keys).get("file"))
    return merge([PipReader().line(f'-r "{name}"', toml.source, toml.place(name).line) for name in names])


def _with_sources(toml: TomlFile, declarations: Declarations, option: str) -> Declarations:
    """Applies [tool.uv.sources], as it reads for the main dependencies or for one extra or group."""
    named = {item.name: item for item in declarations.dependencies}
    moved: dict[str, Dependency] = {}
    links = []
    for key, value in toml.table("tool", "uv", "sources").items():
        name = canonicalize_name(key)
        for entry in tables(value):
            chosen_by = entry.get("extra") or entry.get("group")
            wanted = chosen_by == option if chosen_by else name in named
            if not wanted or not ever_applies(str(entry.get("marker", ""))):
                continue
            links += _named_index(toml, entry)
            if name in named:
                moved.setdefault(name, from_table(named[name], entry, toml.source.path.parent))
    relocated = {name: item for name, item in moved.items() if item != named[name]}
    dependencies = tuple(relocated.get(item.name, item) for item in declarations.dependencies)
    return replace(declarations, dependencies=dependencies, links=tuple(links))


def _indexes(toml: TomlFile) -> list[Table]:
    return tables(toml.table("tool", "uv").get("index")) + tables(toml.table("tool", "pdm").get("source"))


def _named_index(toml: TomlFile, entry: Table) -> list[Link]:
    indexes = [index for index in _indexes(toml) if "index" in entry and index.get("name") == entry["index"]]
    return [Link("index", url, toml.place(url)) for index in indexes for url in strings(index.get("url"))]


def _general_indexes(toml: TomlFile) -> tuple[Link, ...]:
    """The indexes that serve any package. One that a source names serves only where that source applies."""
    sources = toml.table("tool", "uv", "sources").values()
    named = [entry["index"] for value in sources for entry in tables(value) if "index" in entry]
    general = [index for index in _indexes(toml) if not index.get("explicit") and index.get("name") not in named]
    urls = [url for index in general for url in strings(index.get("url"))]
    for table in (toml.table("tool", "uv"), toml.table("tool", "uv", "pip")):
        urls += [url for key in ("index-url", "extra-index-url", "find-links") for url in strings(table.get(key))]
    return tuple(Link("index", url, toml.place(url)) for url in urls)
