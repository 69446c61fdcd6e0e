"""`imgbuild setup`, from a folder to an image in which its scripts run."""

import json

import pytest

from imgbuild.engine import images

FOR_A_3090 = ("--gpu", "RTX 3090", "--driver", "550")


def set_up(project, *options, expect=0):
    done = project.imgbuild("setup", *FOR_A_3090, "--json", *options, expect=expect)
    result = json.loads(done.stdout)
    project.remove_later(images.find(project.engine, result["cell"]["image"]))
    return result | {"said": done.stderr}


def test_a_failure_is_cured_or_ends_with_the_line_to_edit(project, built):
    project.write(
        {
            "README.md": "## Install\n\n    pip install torch==2.4.1\n",
            # No reading finds this import, and only the check shows it.
            "train.py": "import helpers\nraise SystemExit('the main code ran')\n",
            "tools/eval.py": "import helpers\n",
            "helpers.py": "__import__('termcolor'[:])\nfrom torch import no_such_name\n",
        }
    )
    result = set_up(project, expect=1)
    assert result["cures"] == ["added termcolor, for the module termcolor"]
    assert [(one["entry"], one["status"], one["place"]) for one in result["project"]] == [
        ("train.py", "failed", "helpers.py:2"),
        ("tools/eval.py", "failed", "helpers.py:2"),
    ]
    assert "first error: ImportError: cannot import name 'no_such_name'" in result["said"]
    assert "matrix.yaml:" in result["said"].splitlines()[-1]

    matrix = (project.folder / "matrix.yaml").read_text() + "# mine\n"
    project.write({"helpers.py": "import termcolor\n", "matrix.yaml": matrix})
    result = set_up(project)
    assert [one["status"] for one in result["project"]] == ["passed", "passed"]
    project.imgbuild("run", "--", "python", "tools/eval.py")
    assert (project.folder / "matrix.yaml").read_text() == matrix


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"notes.txt": "milk"}, "holds no Python project"),
        ({"requirements.txt": "./third/ops", "third/ops/.keep": None}, "git submodule update --init --recursive"),
    ],
)
def test_nothing_is_written_or_built_without_sources(project, files, said):
    project.write({name: text or "" for name, text in files.items()})
    for name in (name for name, text in files.items() if text is None):
        (project.folder / name).unlink()
    assert said in project.imgbuild("setup", *FOR_A_3090, expect=2).stderr
    assert not (project.folder / "matrix.yaml").exists()


@pytest.mark.slow
def test_the_tutorial(project):
    project.copy("examples/old-paper", ".")
    result = set_up(project)
    assert (result["compromises"], result["cures"]) == ([], [])
    loss = project.imgbuild("run", "--", "python", "train.py").stdout
    assert float(loss.rpartition(" ")[2]) < 0.1
