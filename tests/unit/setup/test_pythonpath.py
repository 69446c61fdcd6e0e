"""The folders that a project's scripts need on PYTHONPATH."""

import pytest

from imgbuild.errors import Failed
from imgbuild.setup.failure import Failure
from imgbuild.setup.locking import write

TOOL = {"tools/train.py": "import torch\nimport net.layers\n"}
SETUP = "from setuptools import setup\nsetup(name='net', packages=['net'])\n"


def needs(package):
    return {"requirements.txt": f"torch==2.4.0\n{package}\n"}


def readme(commands):
    return {"README.md": f"## Usage\n```sh\n{commands}\n```\n"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (TOOL | {"net/__init__.py": "", "net/layers.py": ""}, ["."]),
        (TOOL | {"net/layers.py": ""}, ["."]),
        ({"tools/train.py": "def main():\n import config", "config.py": ""}, ["."]),
        ({"tools/train.py": "import helper", "tools/helper.py": "import config", "config.py": ""}, ["."]),
        ({"train.py": "import net.layers", "net/layers.py": ""}, []),
        (TOOL | {"tools/net/__init__.py": "", "net/__init__.py": ""}, []),
        ({"tools/train.py": "import sys\nsys.path.append('..')\nimport config", "config.py": ""}, []),
        ({"tools/train.py": "import code", "code/__init__.py": ""}, []),
        ({"tools/train.py": "import wandb", "wandb/debug.log": ""}, []),
        (TOOL | {"net/__init__.py": "", "setup.py": SETUP, "requirements.txt": "torch==2.4.0\n-e ."}, []),
        ({"net/train.py": "import net.layers", "net/layers.py": ""} | readme("python -m net.train"), []),
        ({"src/train.py": "import evaluate", "evaluate.py": ""} | needs("evaluate"), []),
        ({"tools/train.py": "from datasets import load", "datasets/__init__.py": ""} | needs("datasets"), []),
        ({"tools/train.py": "from datasets import coco", "datasets/coco.py": ""} | needs("datasets"), ["."]),
        ({"tools/train.py": "import hydra"} | readme("export PYTHONPATH=$PWD"), ["."]),
        ({"src/net/train.py": ""} | readme("cd src\npython -m net.train"), ["src"]),
        ({"tools/train.py": "import a, b", "lib/a.py": "", "b.py": ""} | readme("PYTHONPATH=.:lib"), [".", "lib"]),
    ],
)
def test_a_folder_is_added_only_where_the_project_needs_it(begin, files, expected):
    draft = begin(files).draft
    assert draft.lists["imports"]
    assert list(draft.pythonpath) == expected


@pytest.mark.parametrize(
    "files",
    [
        readme("export PYTHONPATH=$PYTHONPATH:$(pwd)/src:./unused:/opt/other"),
        readme("PYTHONPATH=src python tools/train.py"),
        readme('cd src\nexport PYTHONPATH="${PWD}:${PYTHONPATH}"'),
        readme("bash tools/go.sh")
        | {"tools/go.sh": 'PYTHONPATH="$(dirname $0)/../src" python $(dirname "$0")/train.py'},
        {"Dockerfile": "FROM python:3.10\nCOPY . /app\nENV PYTHONPATH=/app/src\n"},
    ],
)
def test_a_folder_that_the_instructions_name_is_followed_and_written(project, begin, files):
    draft = begin(TOOL | files | {"src/net/layers.py": "import sklearn", "unused/other.py": ""}).draft
    assert (list(draft.lists["packages"]), draft.unknown) == (["scikit-learn"], [])
    assert write(draft).matrix.run.pythonpath == (project.folder.resolve() / "src",)


def test_a_module_of_the_checkout_is_never_taken_from_the_index(project, begin):
    project.indexes.wheel("zzyzx", "1.0")
    cures = begin({"tools/train.py": "__import__(name)", "zzyzx/__init__.py": ""})
    failure = Failure(Failed("it failed"), "No module named 'zzyzx'")
    assert cures.apply(failure) == ["put the project's folder on PYTHONPATH, for the module zzyzx"]
    assert (list(cures.draft.pythonpath), cures.draft.lists["packages"]) == (["."], {})
