import json
from pathlib import Path

import pytest

from imgbuild.cell import Extension
from imgbuild.errors import BadInput
from imgbuild.matrix.extensions import parse_source
from imgbuild.matrix.load import load_matrix

URL = "https://git.example.org/lab/My_Ext.git"
SCP = "git@git.example.org:ext.git"
SSH = "ssh://git@git.example.org:2222/lab/ext"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("torch_scatter==2.1.2", Extension("torch-scatter", "pypi", "torch_scatter==2.1.2")),
        ("gsplat[dev] >=1, <2", Extension("gsplat", "pypi", "gsplat[dev] >=1, <2")),
        (URL, Extension("my-ext", "git", URL)),
        (f"git+{URL}@fix/a#subdirectory=b/c/", Extension("my-ext", "git", URL, "fix/a", "b/c")),
        (f"git+{URL}#egg=tcnn&subdirectory=.", Extension("tcnn", "git", URL)),
        (f"tcnn @ git+{URL}@v1.0", Extension("tcnn", "git", URL, "v1.0")),
        (SCP, Extension("ext", "git", SCP)),
        (f"{SCP}@main", Extension("ext", "git", SCP, "main")),
        (f"git+{SSH}@0123abc", Extension("ext", "git", SSH, "0123abc")),
        ("file:///srv/ext/.git", Extension("ext", "git", "file:///srv/ext/.git")),
        ("./my ext $(id)", Extension("my-ext-id", "path", "/project/my ext $(id)")),
        ("../ext/", Extension("ext", "path", "/ext")),
        ("third_party/ext", Extension("ext", "path", "/project/third_party/ext")),
        (".", Extension("project", "path", "/project")),
        ("./扩展", Extension("extension", "path", "/project/扩展")),
        ("my_ext-1-py3-none-any.whl", Extension("my-ext", "wheel", "/project/my_ext-1-py3-none-any.whl")),
        ("file:///a%20b/x-1-py3-none-any.whl", Extension("x", "wheel", "/a b/x-1-py3-none-any.whl")),
    ],
)
def test_sources(text, expected):
    assert parse_source(text, Path("/project")) == expected


def test_a_bare_name_is_a_folder_if_one_exists(tmp_path):
    assert parse_source("ext", tmp_path).kind == "pypi"
    (tmp_path / "ext").mkdir()
    assert parse_source("ext", tmp_path) == Extension("ext", "path", str(tmp_path / "ext"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("--pre", "option"),
        ("a b", "not a requirement"),
        ("./a\nb", "one line"),
        ("ext::sh -c id", "not a git URL"),
        ("ftp://git.example.org/a", "not a git URL"),
        ("ssh://-oProxyCommand=id/a", "not a git URL"),
        ("https://git.example.org", "names no repository"),
        ("https://example.org/a.tar.gz", "archive"),
        ("https://example.org/a-1-py3-none-any.whl", "download it"),
        pytest.param("https://" + "a:" * 500_000, "longer than", id="long"),
        ("./a.tar.gz", "unpack it"),
        (f"{URL}@--upload-pack=id", "not a git branch"),
        (f"{URL}@a..b", "not a git branch"),
        (f"{URL}@", "not a git branch"),
        (f"{URL}#main", "URL@ref"),
        *((f"{URL}#subdirectory={bad}", "inside the source") for bad in ("a/../..", "%2e%2e", "/etc", "./-a")),
    ],
)
def test_bad_sources(text, words):
    with pytest.raises(BadInput, match=words):
        parse_source(text, Path("/project"))


@pytest.mark.parametrize("user", ["me:hunter2", "hunter2"])
def test_credentials_are_refused_and_not_repeated(user):
    with pytest.raises(BadInput, match="credentials") as raised:
        parse_source(f"https://{user}@git.example.org/a", Path())
    assert "hunter2" not in str(raised.value)


def test_every_option_and_paths_relative_to_the_matrix(tmp_path):
    (tmp_path / "sub").mkdir()
    Path("sub/m.yaml").write_text("""
cells:
  - cuda: 12.1
    extensions:
      - ./local
      - Git: ./repo
        name: My_Ext
        ref: 1.10
        subdirectory: ./bindings/torch
        mirrors: {"https://git.example.org/": ./mirror/, "git@git.example.org:": "https://example.org/git/"}
        apt: [libglm-dev]
        env: {MAX_JOBS: 2}
        requires: ["numpy<2"]
        before: |
          cd a
          make
        fix-flags: yes
""")
    local, git = load_matrix(Path("sub/m.yaml")).cells[0].extras.extensions
    assert local == Extension("local", "path", f"{tmp_path}/sub/local")
    assert git == Extension(
        name="my-ext",
        kind="git",
        location=f"file://{tmp_path}/sub/repo",
        ref="1.10",
        subdirectory="bindings/torch",
        mirrors=(
            ("https://git.example.org/", f"file://{tmp_path}/sub/mirror/"),
            ("git@git.example.org:", "https://example.org/git/"),
        ),
        apt=("libglm-dev",),
        env=(("MAX_JOBS", "2"),),
        requires=("numpy<2",),
        before="cd a\nmake\n",
        fix_flags=True,
    )


@pytest.mark.parametrize(
    ("extensions", "words"),
    [
        ([{"name": "a"}], "exactly one of"),
        ([{"pypi": "a", "path": "b"}], "exactly one of"),
        ([{"pypi": "a", "ref": "b"}], "no effect"),
        ([{"wheel": "a.whl", "fix_flags": True}], "no effect"),
        ([{"wheel": "a.zip"}], "not a .whl"),
        ([{"git": f"{URL}@a", "ref": "b"}], "another ref"),
        ([{"git": URL, "branch": "b"}], "did you mean ref?"),
        ([{"git": "--upload-pack=id"}], "not a git URL"),
        ([{"git": URL, "mirrors": {"https://": "ext::id"}}], "not a git URL"),
        ([{"pypi": "a", "fix_flags": "maybe"}], "neither true nor false"),
        ([{"git": URL, "cuda": "12.1"}], "neither true nor false"),
        ([{"pypi": "a", "name": "../a"}], "not a name"),
        (["./a/ext", "./b/ext"], "two extensions are called ext"),
    ],
)
def test_bad_mappings(refusal, extensions, words):
    message = refusal(f"cells:\n- cuda: 12.1\n  extensions: {json.dumps(extensions)}")
    assert message.startswith("matrix.yaml:3: ")
    assert words in message


def test_build_from_puts_the_framework_first(cell):
    sources = cell(f"build_from: {{torchvision: '{URL}', torch: a-1-py3-none-any.whl}}").extras.build_from
    assert [(source.name, source.kind) for source in sources] == [("torch", "wheel"), ("torchvision", "git")]


def test_the_defaults_build_from_reaches_only_cells_of_its_framework(load):
    matrix = load("defaults: {cuda: 11.2, build_from: {mxnet: ./m}}\ncells: [{mxnet: 1.9.1}, {torch: 1.9.1}]")
    assert [len(cell.extras.build_from) for cell in matrix.cells] == [1, 0]
