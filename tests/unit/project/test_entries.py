import pytest
from sources import write

from imgbuild.project.entries import MOST, entry_points
from imgbuild.project.model import Place, Stated

LIBRARY = {"setup.py": "setup(name='Seg-2', packages=find_packages())", "seg2/__init__.py": "", "seg2/api.py": ""}


def chosen(root, files, run="", page="README.md"):
    write(root, dict.fromkeys(files.split(), "") if isinstance(files, str) else files)
    return [entry.value for entry in entry_points(root, [Stated(name, Place(page, 7)) for name in run.split()])]


@pytest.mark.parametrize(
    ("files", "run", "expected"),
    [
        ("eval.py demo/demo.py tools/train_net.py model.py", "", "tools/train_net.py demo/demo.py eval.py"),
        ("MyTrain_Video.py predict.py tools/evaluate_boundary.py", "", "MyTrain_Video.py"),
        ("train.py prepare_data.py vis_demo.py run_edit.py", "prepare_data.py vis_demo.py run_edit.py", "train.py"),
        ("train.py gen_video.py", "gen_video.py", "train.py gen_video.py"),
        ("code/train.py code/gen_mesh.py", "gen_mesh.py train.py", "code/train.py code/gen_mesh.py"),
        ("tools/train_x.py", "/path/to/repo/tools/train_x.py", "tools/train_x.py"),
        ("main.py ops/test.py nets/ops/test.py", "nets/ops/test.py", "main.py"),
        ("cls/main.py analyze/eval.py third_party/train.py tests/test.py", "", "cls/main.py"),
        ("a2bc.py scripts/slam.py scripts/other.py", "a2bc.py scripts/slam.py scripts/other.py", "scripts/slam.py"),
        ("scripts/txt2img.py", "", "scripts/txt2img.py"),
        ("pkg/__init__.py pkg/train.py", "torch.distributed.launch pkg.train", "pkg.train"),
        ("pkg/__init__.py pkg/__main__.py", "pkg", "pkg.__main__"),
        ("train.py", "train", "train.py"),
        ("method.py", "", "method.py"),
        ("notes.txt", "absent.py ../train.py", ""),
    ],
)
def test_main_uses_are_chosen_and_helpers_are_not(tmp_path, files, run, expected):
    assert chosen(tmp_path, files, run) == expected.split()


def test_an_entry_has_the_place_that_says_why(tmp_path):
    write(tmp_path, {"train.py": "", "eval.py": ""})
    told = Stated("train.py", Place("README.md", 7))
    assert entry_points(tmp_path, [told]) == [told, Stated("eval.py", Place("eval.py"))]


def test_submodules_clones_and_unit_tests_are_not_the_projects_scripts(tmp_path):
    files = dict.fromkeys(["demo.py", "sub/train.py", "clone/train.py", "clone/.git"], "")
    files |= {".gitmodules": "[submodule 'x']\r\n\tpath = sub\r\n", "test.py": "import unittest"}
    assert chosen(tmp_path, files, "sub/train.py test.py") == ["demo.py"]


def test_there_are_few_and_training_comes_first(tmp_path):
    evaluations = " ".join(f"eval_{letter}.py" for letter in "abcdefghijk")
    found = chosen(tmp_path, f"{evaluations} train.py", evaluations)
    assert (len(found), found[0]) == (MOST, "train.py")


def test_a_library_gets_its_package_and_what_its_readme_imports(tmp_path):
    files = LIBRARY | dict.fromkeys(["training/__init__.py", "training/train.py"], "")
    files["README.md"] = "```python\nimport torch\n>>> from seg2.api import load\nfrom seg2.gone import x\n```"
    assert chosen(tmp_path, files, "training/train.py", "training/README.md") == ["seg2", "seg2.api"]


def test_an_extension_without_a_package_gets_its_modules(tmp_path):
    files = {"setup.py": "setup(ext_modules=[CUDAExtension('_ext', [])])", "conv.py": "", "testcuda.py": ""}
    assert chosen(tmp_path, files, "setup.py testcuda.py") == ["conv"]


def test_a_script_inside_the_package_brings_the_package(tmp_path):
    assert chosen(tmp_path, LIBRARY | {"seg2/train.py": ""}) == ["seg2/train.py", "seg2"]


def test_a_shell_script_may_name_the_main_script_but_no_side_demo(tmp_path):
    scripts = "scripts/phone_demo.py scripts/slam.py"
    assert chosen(tmp_path, scripts, scripts, "jobs/capture.sh") == ["scripts/slam.py"]
