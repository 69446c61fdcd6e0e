import os
import time
from textwrap import dedent

import pytest
from sources import write

from imgbuild.project.instructions import read_instructions

SETUP = "from setuptools import setup\nsetup()\n"


@pytest.fixture
def read(tmp_path):
    """Lays out {name: text} in a folder named widget, and reads it."""
    return lambda files: read_instructions(write(tmp_path / "widget", files))


@pytest.fixture
def listed(read, tmp_path):
    """What is installed: `?` marks an optional one, `~` a constraint, and `!` a build in place."""

    def show(item):
        folder = item.path and os.path.relpath(item.path, tmp_path / "widget") + "/" + "!" * item.in_place
        return "?" * item.optional + "~" * (not item.installed) + (item.url or folder or item.name + item.spec)

    return lambda files: " ".join(map(show, read(files).declarations.dependencies))


def readme(commands):
    return {"README.md": f"# A Visual Demo of Datasets\n## Installation\n```bash\n{dedent(commands)}\n```\n"}


def values(found):
    return [item.value for item in found]


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ("pip install a b==1.2", "a b==1.2"),
        ("pip install \u201ca==1.2\u201d 1.13", "a==1.2"),
        ('P=(a "b>=2")\npip install "${P[@]}"', "a b>=2"),
        ("P=(\n  a  # first\n  # c\n  b\n)\npip install ${P[*]}", "a b"),
        ("cat <<eof > note\npip install a\neof\npip install b", "b"),
        (": '\npip install a\n'\npip install b", "b"),
        ('echo "step #1" && pip install a  # not "b"', "a"),
        ("conda run -n env --no-capture-output python -m pip install a", "a"),
        ("$ pip3 install -U a  # don't forget", "a"),
        ("(env) $ sudo -H python3.8 -m pip --no-cache-dir install a", "a"),
        ("!pip install a>=1.7 'b<2' c >= 3.1 > log 2>&1", "a>=1.7 b<2 c>=3.1"),
        ("uv pip install a && mim install b; yes | pip install c", "a b c"),
        ("pip install a \\\n  b", "a b"),
        ("pip install -e a>=1.1", "a>=1.1"),
        ('pip install --global-option="--x" --no-binary evo --target /t a', "a"),
        ('V=1.4\nP="pip install"\n$P a==$V b==${W:-2.0} c==${UNKNOWN}', "a==1.4 b==2.0 c"),
        (
            "pip install git+git://github.com/o/r.git#egg=x&subdirectory=y",
            "git+https://github.com/o/r.git#egg=x&subdirectory=y",
        ),
        ("pip install 'x @ git+https://example.org/r@v1'", "git+https://example.org/r@v1"),
        ("conda create -n e python=3.7 -y\nmamba install -c c cudatoolkit=10.1", "python==3.7.* cudatoolkit==10.1.*"),
        ("pip uninstall a\n# pip install b\necho pip install c\ncat <<EOF\npip install d\nEOF", ""),
        ("pip install a || pip install b\nif true; then\npip install c\nfi\npip install d", "a ?b ?c d"),
        ("# optional\npip install a\n\npip install b\npip install c # for visualization", "?a b ?c"),
    ],
)
def test_commands(listed, commands, expected):
    assert listed(readme(commands)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Do not run `pip install a`, but run `pip install b`.", "b"),
        ("It does not work with PyTorch 2.0.1. We use PyTorch 1.12.1.", "~torch==1.12.1"),
        ("PyTorch 2.0.1 isn't supported, so use PyTorch 1.12.1.", "~torch==1.12.1"),
        ("PyTorch 1.12.1\nOther releases are not tested", "~torch==1.12.1"),
        ("Do not forget to run `pip install a`.", "a"),
        ("Run ~~`pip install a`~~ <del>`pip install c`</del> `pip install b`.", "b"),
    ],
)
def test_what_a_page_denies_or_strikes_out_does_not_count(listed, text, expected):
    assert listed({"README.md": f"# Widget\n## Installation\n{text}\n"}) == expected


def test_each_dependency_says_where_it_is_from(read):
    found = read(readme("pip install \\\n a -f https://example.org/cu113\nconda install -c chan b")).declarations
    assert [(item.name, str(item.place), item.basis, item.conda) for item in found.dependencies] == [
        ("a", "README.md:4", "instructed", False),
        ("b", "README.md:6", "instructed", True),
    ]
    assert [(link.kind, link.url) for link in found.links] == [
        ("index", "https://example.org/cu113"),
        ("channel", "chan"),
    ]
    assert found.files == ("README.md",)


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ("cd ops && python setup.py build install && cd ..\npip install -ve .", "ops/ ./!"),
        ("python setup.py build_ext --inplace\npython ops/setup.py develop", "./! ops/!"),
        ("(cd ops; pip install .)\npip install .", "ops/ ./"),
        ("pushd ops\npopd\npip install .", "./"),
        ("for d in ops widget; do\n cd $d; python setup.py install; cd -\ndone", "ops/ widget/"),
        ("git clone https://example.org/o/Widget.git\ncd Widget\npip install .", "./"),
        ("git clone https://example.org/o/widget\ncd widget\npip install .\ncd widget\npip install .", "./ widget/"),
        ("cd /path/to/widget/ops\npip install .", "ops/"),
        ("cd $PROJECT_ROOT/ops\npip install .", "ops/"),
        ("pip install .\\ops", "ops/"),
        ("pip install git+https://example.org/o/widget.git#subdirectory=ops", "ops/"),
        ("cd ops\npip install -r more.txt", "a"),
        ("conda env create -f ops/env.yml", "b"),
        ("cd ops\nsh make.sh\ncd ..\nbash ops/anywhere.sh\npip install .", "ops/! widget/ ./"),
        ("cd elsewhere\npip install .", ""),
    ],
)
def test_folders(listed, commands, expected):
    files = {"setup.py": SETUP, "ops/setup.py": SETUP, "widget/setup.py": SETUP, "ops/more.txt": "a\n"}
    files["ops/env.yml"] = "dependencies:\n- b\n"
    files["ops/make.sh"] = "sh make.sh\npython setup.py develop\n"
    files["ops/anywhere.sh"] = 'cd "$(dirname "$0")"\ncd ../widget\npip install .\n'
    assert listed(files | readme(commands)) == expected


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ("git clone git@github.com:o/lib.git\npip install ./lib", "git+https://github.com/o/lib.git"),
        (
            "git clone -b v1 --depth 1 https://example.org/lib x\ncd x\npip install -e .",
            "git+https://example.org/lib@v1",
        ),
        (
            "git clone https://example.org/lib\ncd lib\ngit checkout tags/v2\ncd py\npython setup.py install",
            "git+https://example.org/lib@v2#subdirectory=py",
        ),
        (
            "git clone https://example.org/lib\ncd lib\npip install .\ncd ..\npip install .",
            "git+https://example.org/lib ./",
        ),
        (
            "git clone https://example.org/lib\ncd lib\npip install .\n```\nThen:\n```\npip install .",
            "git+https://example.org/lib ./",
        ),
    ],
)
def test_clones(listed, commands, expected):
    assert listed({"setup.py": SETUP} | readme(commands)) == expected


@pytest.mark.parametrize(
    "evidence",
    [
        {".git/config": '[remote "origin"]\n\turl = https://example.org/fork/gadget.git\n'},
        {"setup.py": "from setuptools import setup\nsetup(name='gadget')\n"},
    ],
)
def test_a_renamed_checkout_knows_its_own_clone(listed, evidence):
    commands = "git clone https://example.org/o/gadget\ncd gadget\npip install ."
    assert listed({"setup.py": SETUP} | evidence | readme(commands)) == "./"


@pytest.mark.parametrize(
    ("introduction", "optional"),
    [
        ("### Extensions (optional)", True),
        ("### Windows", True),
        ("### Linux and Windows", False),
        ("### Option 1", False),
        ("### Option 2", True),
        ("### Troubleshooting", True),
        ("### Waymo dataset", True),
        ("### Environment and data", False),
        ("**For evaluation**", True),
        ("**Windows is not supported.**\n\nRun", False),
        ("If you want meshes, run:", True),
        ("If you like it, cite it. Now run:", False),
        ("Alternatively:", True),
        ("Install these (one is used for visualization):", False),
        ("<details><summary>On macOS</summary>", True),
        ("<details><summary>On macOS</summary>\n</details>\n", False),
        ("## Training", True),
    ],
)
def test_what_is_optional(listed, introduction, optional):
    text = f"# Widget\n## Setup\n```\npip install a\n```\n{introduction}\n```\npip install b\n```\n"
    assert listed({"README.md": text}) == f"a {'?' * optional}b"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("readme.md", "Install\n=======\n\n    pip install a\n"),
        ("README.md", "## Install\n\n1. Run `pip install a`.\n"),
        ("README.md", "# W\n## Envs\n- `pip install a`\n"),
        ("README.md", "## Install\n<pre>\npip install a\n</pre>\n"),
        (
            "README.md",
            "## Install\n```\npip install a\n```\n<!--\n\n```\npip install b\n``` -->\n[comment]: <> (`pip install c`)",
        ),
        ("README.rst", "Setup\n~~~~~\n\nRun::\n\n  pip install a\n\n.. pip install b\n"),
        ("README.rst", "Setup\n-----\n.. code-block:: bash\n\n  pip install a"),
        ("README.txt", "Setup:\n\npip install a\n"),
        ("INSTALL", "First of all\npip install a\n"),
        ("docs/install.md", "```\npip install a\n```\n"),
        ("docs/GETTING_STARTED.md", "## Install\n```\npip install a\n```\n"),
        ("install.sh", "pip install a\n"),
        ("README.md", "## Install\r\n```\r\npip install \\\r\n a\r\n```\r\n".encode("utf-16")),
    ],
)
def test_kinds_of_page(listed, name, text):
    assert listed({name: text}) == "a"


def test_links_lead_to_the_projects_own_pages_only(listed):
    files = {
        "README.md": "See [setup](guide/a.md), [install](vendor/x/README.md), [install](sub/README.md), [b](b.md).",
        ".gitmodules": "path = sub\n",
        "guide/a.md": "```\npip install a\n```\n[install](a.md)",
        **dict.fromkeys(("vendor/x/README.md", "sub/README.md", "b.md"), "```\npip install b\n```\n"),
    }
    assert listed(files) == "a"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tested with PyTorch 1.3.1, CUDA 10.1/10.2.", "~torch==1.3.1 ~cudatoolkit==10.1.* ~cudatoolkit==10.2.*"),
        (
            "- Python ≥ 3.6\n- PyTorch 1.9 (or later)\n- CUDA toolkit 11.3+",
            "~python>=3.6 ~torch>=1.9 ~cudatoolkit>=11.3",
        ),
        ("PyTorch 1.5~1.10 on 8 GPUs, with pytorch3d 0.7 and CUDA 3090.", "~torch>=1.5,<1.11"),
        ("If you use PyTorch 1.1, stop.", "?~torch==1.1.*"),
        ("- numpy\n- tqdm, lmdb\n- timm >= 0.4\n- Linux\n- A fast disk", "?numpy ?tqdm ?lmdb ?timm>=0.4"),
        ("- Ubuntu: 18.04 and above\n- Training: takes a day, alas", ""),
        ("- [lib](https://github.com/o/lib)", "?lib ?git+https://github.com/o/lib"),
        ("```\ntorch==1.7.1\nscipy==1.2\n```", "~torch==1.7.1 ?scipy==1.2"),
        ("Install:\n\n    plyfile\n    'trimesh>=2.35,<2.36'", "?plyfile ?trimesh>=2.35,<2.36"),
        ("- scipy\n\n```\npip install scipy==1.2\n```", "scipy==1.2"),
    ],
)
def test_prose(listed, text, expected):
    assert listed({"README.md": f"# Widget\nFaster than PyTorch 2.0.\n## Requirements\n{text}\n"}) == expected


DOCKERFILE = """\
    ARG TORCH="1.9.0"
    FROM --platform=linux/amd64 pytorch/pytorch:${TORCH}-cuda11.1-cudnn8-devel
    ENV WITH_OPS 1
    ENV PATH=/x:$PATH TORCH_CUDA_ARCH_LIST="7.0 8.0"
    RUN apt-get -y update && apt-get install -y \\
        # a comment
        libx-dev=1.0 g++
    COPY more.txt /tmp/
    RUN --mount=type=cache,target=/c pip install -r /tmp/more.txt
    WORKDIR /app
    COPY . .
    RUN cd ops && pip install .
    RUN ["pip", "install", "b"]
    RUN <<EOF
    pip install -e .
    EOF
"""


def test_a_dockerfile_counts_fully_only_where_the_readme_installs_nothing(read, listed):
    files = {"docker/Dockerfile": DOCKERFILE, "more.txt": "a\n", "setup.py": SETUP, "ops/setup.py": SETUP}
    assert listed(files) == "~torch==1.9.0 ~cudatoolkit==11.1.* a ops/ b ./!"
    found = read(files)
    assert (values(found.apt), values(found.env)) == (["libx-dev", "g++"], ["WITH_OPS=1"])
    assert found.declarations.dependencies[-1].place.line == 15
    assert listed(readme("pip install c")) == "c ?~torch==1.9.0 ?~cudatoolkit==11.1.* ?a ?ops/ ?b ?./!"
    assert read({}).apt == read({}).env == ()


def test_variables_count_only_for_a_build(read):
    commands = """
        export A=1 CUDA_HOME=/cuda
        B=2 FORCE_CUDA=1 pip install .
        C=3 pip install .  # optional
        D=4 python train.py
        export E=5
    """
    assert values(read({"setup.py": SETUP, "train.py": ""} | readme(commands)).env) == ["A=1", "B=2"]


def test_scripts_that_exist(read):
    commands = """
        CUDA_VISIBLE_DEVICES={GPU ID} python -u a.py --out <some folder>
        torchrun --nproc_per_node 8 tools/b.py
        python -m torch.distributed.launch --nproc_per_node=2 c.py
        accelerate launch -m pkg.d
        ./launch.sh e.py
        python missing.py
    """
    files = dict.fromkeys(("a.py", "tools/b.py", "tools/c.py", "pkg/d.py", "e.py"), "")
    found = read(files | {"launch.sh": "python $1"} | readme(commands))
    assert values(found.scripts) == ["a.py", "tools/b.py", "tools/c.py", "pkg.d", "e.py"]


def test_what_is_not_understood_is_listed_and_nothing_runs(read, tmp_path):
    (tmp_path / "outside.txt").write_text("secret\n")
    commands = f"""
        touch {tmp_path}/ran
        git clone https://example.org/other
        cp -r other/models .
        wget https://user:hunter2@example.org/x
        pip install spconv-cu${{CUDA}} a
        pip install -r ../outside.txt
        mkdir build
        python -m unittest tests.all
    """
    found = read(readme(commands))
    assert sorted(item.place.line for item in found.not_understood) == [5, 6, 7, 8, 9, 10]
    assert "hunter2" not in str(found)
    assert [item.name for item in found.declarations.dependencies] == ["a"]
    assert not (tmp_path / "ran").exists()


def test_a_broken_file_is_a_warning(read):
    files = {"env.yml": "dependencies:\n- [a\n", "INSTALL.md": b"\x00\x01\x02\xff" * 9}
    found = read(files | readme("conda env create -f env.yml\npip install b")).declarations
    assert [warning.partition(":")[0] for warning in found.warnings] == ["env.yml", "INSTALL.md"]
    assert [item.name for item in found.dependencies] == ["b"]


@pytest.mark.parametrize("name", ["README.md", "README.rst", "install.sh", "Dockerfile"])
@pytest.mark.parametrize(
    "piece",
    [
        "a",
        " ",
        "(",
        "<!--",
        "<a ",
        "$(cd ",
        "for x ",
        "cuda 1,",
        "`a` ",
        "- a\n",
        "cd a\n",
        "A=$A$A\n",
        "x \\\n",
        "::\n",
    ],
)
def test_reading_is_linear(read, name, piece):
    def seconds(count):
        start = time.process_time()
        read({name: f"## Install\nA=a\nRUN pip install {piece * count}.".encode()})
        return time.process_time() - start

    assert seconds(2400) < 24 * seconds(300) + 0.2
