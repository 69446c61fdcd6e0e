import os
import subprocess

import pytest

from imgbuild.errors import Failed, SmokeFailed, StepFailed, Unavailable
from imgbuild.run.project_check import Outcome
from imgbuild.setup.failure import Failure
from imgbuild.setup.locking import write

CUDA_SETUP = "from setuptools import setup\nsetup(name='{0}', ext_modules=[CUDAExtension('{0}_cuda', ['a.cu'])])\n"


def failure(text, extension=None):
    return Failure(Failed("it failed"), text, extension=extension)


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("a.cpp:1:10: fatal error: google/dense_hash_map: No such file or directory", "apt", "libsparsehash-dev"),
        ("ImportError: libEGL.so.1: cannot open shared object file: No such file or directory", "apt", "libegl1"),
        ("/usr/bin/ld: cannot find -lopenblas: No such file or directory", "apt", "libopenblas-dev"),
        ("a.cu:7:10: fatal error: THC/THC.h: No such file or directory", "shims", "thc"),
        ("ModuleNotFoundError: No module named 'torch._six'", "shims", "torch-names"),
        ("ModuleNotFoundError: No module named 'sklearn'", "packages", "scikit-learn"),
        ("AttributeError: module 'PIL.Image' has no attribute 'LINEAR'", "packages", "pillow<10"),
        ("Error: 'builtin_function_or_method' object has no attribute '_tf_api_names'", "packages", "numpy<2.6"),
    ],
)
def test_a_cure_adds_one_line_once(begin, text, key, value):
    cures = begin({"train.py": "import torch\n"})
    assert len(cures.apply(failure(text))) == 1
    assert {name: list(lines) for name, lines in cures.draft.lists.items() if lines and name != "imports"} == {
        key: [value]
    }
    assert cures.apply(failure(text)) == []


@pytest.mark.parametrize("text", ["No module named 'utils'", "No module named 'nowhere'", "a.cu(3): error: expected ;"])
def test_nothing_is_guessed(project, begin, text):
    project.indexes.wheel("utils", "1.0")
    assert begin({"train.py": "import torch\n"}).apply(failure(text)) == []


def test_a_missing_module_is_built_from_the_folder_that_has_it(begin):
    cures = begin({"train.py": "import torch\n", "ops/setup.py": CUDA_SETUP.format("ops")})
    assert cures.apply(failure("No module named 'ops_cuda'")) == ["added ops, for the module ops_cuda"]
    assert [extension.name for extension in cures.draft.extensions] == ["ops"]


def test_only_an_extension_that_nothing_needs_is_given_up(begin):
    files = {f"{name}/setup.py": CUDA_SETUP.format(name) for name in ("used", "spare")}
    cures = begin(files | {"requirements.txt": "torch==2.4.0\n./used\n./spare", "train.py": "import used_cuda\n"})
    assert cures.apply(failure("a.cu(3): error: expected ;", "used")) == []
    assert cures.apply(failure("a.cu(3): error: expected ;", "spare"))
    assert [extension.name for extension in cures.draft.extensions] == ["used"]
    assert cures.draft.compromises[-1].endswith("it cannot be built: a.cu(3): error: expected ;")


def test_an_apt_package_that_the_base_lacks_is_given_up(begin):
    cures = begin({"README.md": "## Install\n```\nsudo apt install libold9 libglm-dev gcc-7\n```\n"})
    assert cures.apply(failure("E: Unable to locate package libold9"))
    assert list(cures.draft.lists["apt"]) == ["libglm-dev"]


def test_the_first_real_error_is_that_of_the_step_that_failed(tmp_path):
    lines = [
        "#4 ImportError: harmless, and in another step",
        "#5   error: subprocess-exited-with-error",
        "#5   subprocess.CalledProcessError: Command 'ninja' returned non-zero exit status 1.",
        '#5   src/a.cu(12): error: identifier "x" is undefined',
        "#5   RuntimeError: Error compiling objects for extension",
        "#5 FAILED 3.0s [compile-ops 1/1] compile-ops",
    ]
    (log := tmp_path / "log").write_text("\n".join(lines))
    found = Failure.of(StepFailed("it failed", step="[compile-ops 1/1] compile-ops"), log)
    assert (found.extension, found.first_error) == ("ops", 'src/a.cu(12): error: identifier "x" is undefined')


def test_a_compile_is_told_where_numpys_headers_are(begin):
    cures = begin({"train.py": "import ops_cuda\n", "ops/setup.py": CUDA_SETUP.format("ops")})
    missing = failure("tree.c:5:10: fatal error: numpy/arrayobject.h: No such file or directory", "ops")
    assert cures.apply(missing) == ["gave ops NumPy's headers"]
    (extension,) = write(cures.draft).only().extras.extensions
    assert "/python3.12/site-packages/numpy/core/include:" in dict(extension.env)["C_INCLUDE_PATH"]
    assert cures.apply(missing) == []


@pytest.mark.parametrize(("why", "cured"), [("it installed no compiled module", True), ("no device code", False)])
def test_only_an_extension_that_compiled_nothing_may_do_without_cuda(begin, why, cured):
    cures = begin({"train.py": "import ops_cuda\n", "ops/setup.py": CUDA_SETUP.format("ops")})
    checks = {"extension:ops": f"ops is CPU-only: {why}", "extension:other": "it installed no compiled module"}
    found = Failure.of(SmokeFailed("it failed", line := f"extension:ops: {why}", *checks.values(), checks=checks))
    assert (found.extension, found.first_error) == ("ops", line)
    assert bool(cures.apply(found)) == cured == (not next(iter(cures.draft.extensions)).cuda)
    assert any("only its Python part" in text for text in cures.draft.compromises) == cured


def test_what_an_old_cython_generated_is_generated_again(begin):
    cures = begin({"train.py": "import ops_cuda\n", "ops/setup.py": CUDA_SETUP.format("ops"), "ops/kd/tree.pyx": ""})
    assert cures.apply(failure("/tmp/source/kd/core.c:9:1: error: expected ';'", "ops")) == []
    stale = failure("/tmp/source/kd/tree.c:9:21: error: 'PyTypeObject' has no member named 'tp_print'", "ops")
    assert cures.apply(stale) == ["had Cython generate kd/tree.c again"]
    extras = write(cures.draft).only().extras
    assert (extras.extensions[0].before, extras.packages) == ("cython ./kd/tree.pyx", ("cython",))
    assert cures.apply(stale) == []


def test_a_package_that_fails_goes_back_to_the_day_of_the_file_that_uses_it(project, begin):
    for project.indexes.today, version in (("2024-08-01", "0.6"), ("2025-01-01", "0.7")):
        project.indexes.wheel("kornia", version)
    project.write("requirements.txt", "torch==2.4.0\nkornia")
    for day, name, text in (("2024-09-01", "turns.py", "import kornia"), ("2025-02-01", "train.py", "import turns")):
        project.write(name, text)
        git = "git init && git add . && git -c user.name=test -c user.email=test@example.org commit -m Change"
        env = os.environ | {"GIT_COMMITTER_DATE": f"{day}T12:00:00Z"}
        subprocess.run(git, shell=True, cwd=project.folder, env=env, check=True, capture_output=True)
    cures = begin({"requirements.txt": "torch==2.4.0\nkornia"})

    def failed_at(place):
        frames = (f'File "/opt/python/lib/python3.12/site-packages/{name}/a.py"' for name in ("kornia", "torch"))
        return Failure.of_check([Outcome("train.py", "failed", "RuntimeError: no size", place, "\n".join(frames))])

    assert cures.apply(failed_at("train.py:1")) == []
    assert cures.apply(failed_at("turns.py:1")) == ["pinned kornia<=0.6, as of the last change to turns.py"]
    assert cures.apply(failed_at("turns.py:1")) == []


@pytest.mark.parametrize(("listed", "wanted"), [("scipy==1.2.0", "scipy==1.2.0"), ("scipy==1.4.0", "scipy<1.3")])
def test_scipys_image_functions_need_pillow_and_a_pin_that_holds_stays(begin, listed, wanted):
    cures = begin({"requirements.txt": f"torch==2.4.0\n{listed}"})
    assert cures.apply(failure("ImportError: cannot import name 'imread' from 'scipy.misc'"))
    assert set(cures.draft.lists["packages"]) == {wanted, "pillow"}
    assert len(cures.draft.compromises) == (listed != wanted)


@pytest.mark.parametrize(
    ("listed", "wanted", "compromises"),
    [
        ("pillow", {"pillow<10"}, 0),
        ("pillow>=8", {"pillow>=8", "pillow<10"}, 0),
        ("pillow[xmp]==10.1.0", {"pillow[xmp]", "pillow<10"}, 1),
    ],
)
def test_a_pin_takes_away_only_what_contradicts_it(begin, listed, wanted, compromises):
    cures = begin({"requirements.txt": f"torch==2.4.0\n{listed}"})
    assert cures.apply(failure("AttributeError: module 'PIL.Image' has no attribute 'LINEAR'")) == ["pinned pillow<10"]
    assert (set(cures.draft.lists["packages"]), len(cures.draft.compromises)) == (wanted, compromises)


def test_a_pin_does_not_undo_an_earlier_one(begin):
    cures = begin({"train.py": "import torch\n"})
    assert cures.apply(failure("RuntimeError: Numpy is not available")) == ["pinned numpy<2"]
    assert cures.apply(failure("AttributeError: module 'numpy' has no attribute 'trapezoid'")) == []
    assert list(cures.draft.lists["packages"]) == ["numpy<2"]


@pytest.mark.parametrize(
    ("error", "text"),
    [
        (Unavailable("a download failed"), "E: Unable to locate package libglm-dev"),
        (Failed("it failed"), "g++: fatal error: Killed signal terminated program cc1plus"),
        (Failed("it failed"), "a.cu(1): fatal error: error writing to a.s: No space left on device"),
    ],
)
def test_nothing_is_given_up_for_a_fault_of_the_host(begin, error, text):
    files = {"spare/setup.py": CUDA_SETUP.format("spare"), "README.md": "## Install\n```\napt install libglm-dev\n```"}
    cures = begin(files | {"requirements.txt": "torch==2.4.0\n./spare", "train.py": "import torch\n"})
    assert (cures.apply(Failure(error, text, extension="spare")), cures.draft.compromises) == ([], [])


def test_an_extension_that_turns_out_to_be_needed_is_not_given_up_again(begin):
    files = {"ops/setup.py": CUDA_SETUP.format("ops"), "train.py": "import torch\n"}
    cures, broken = begin(files | {"requirements.txt": "torch==2.4.0\n./ops"}), failure("a.cu(3): error: no", "ops")
    assert cures.apply(broken) == ["left out ops, which no entry script is seen to import"]
    assert cures.apply(failure("No module named 'ops_cuda'")) == ["added ops, for the module ops_cuda"]
    assert (cures.apply(broken), cures.draft.compromises) == ([], [])
