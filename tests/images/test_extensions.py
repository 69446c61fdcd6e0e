"""Extensions, features and frameworks of one's own, compiled on top of the real cell."""

import json
import zipfile

import pytest
from indexes import make_wheel
from workspaces import checks

from imgbuild.engine import images

pytestmark = pytest.mark.usefixtures("built")

CELL = {"cuda": "12.1", "torch": "2.4.1", "archs": ["8.6"]}
AWKWARD = """it's "a" $(touch /owned) `id` ${HOME} \\ end\\"""
C_MODULE = """
#include <Python.h>
#include "outer/inner/answer.h"
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_C"};
PyMODINIT_FUNC PyInit__C(void) {
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddIntConstant(module, "answer", ANSWER);
    return module;
}
"""


def states(progress, step):
    return {line.split()[0] for line in progress.splitlines() if line.endswith(f"] {step}")} - {"start"}


def test_extensions_and_features_pass_the_smoke_test_and_compile_apart(project):
    for source in ("examples/extension", "examples/old-extension", "tests/images/fixtures/egl-extension"):
        project.copy(source)
    old = {"path": "old-extension", "fix_flags": True}
    egl = {
        "path": "egl-extension",
        "env": {"TEXT": AWKWARD},
        "before": 'test "${#TEXT}" = ' + str(len(AWKWARD)),
    }
    features = ["gl", "nvml", "npp", "nvjpeg"]
    project.matrix(**CELL, features=features, env={"TEXT": AWKWARD}, extensions=["./extension", old, egl])
    before = (project.folder / "old-extension/setup.py").read_bytes()

    outcome = project.build()
    wanted = [f"extension:{name}" for name in ("extension", "old-extension", "egl-extension")]
    wanted += [f"feature:{name}" for name in features]
    assert {checks(outcome["progress"])[name] for name in wanted} == {"passed"}
    assert (project.folder / "old-extension/setup.py").read_bytes() == before
    assert f"TEXT={AWKWARD}" in images.find(project.engine, outcome["image"]).env
    script = "import torch, vector_ops, egl_interop; print(torch.ops.vector_ops.square, egl_interop.egl_error())"
    assert project.python(script) == "vector_ops.square 12288"
    leftovers = "find / -xdev -name square.cu -o -name 'negate.*' -o -name owned -o -name fix_flags.py"
    assert project.imgbuild("run", "--", "sh", "-c", f"{leftovers} 2>/dev/null; true").stdout == ""

    project.write({"egl-extension/NOTES": "a change"})
    project.imgbuild("lock", "--check", expect=1)
    project.imgbuild("lock")
    progress = project.build("--no-test")["progress"]
    assert states(progress, "compile-egl-extension") == {"done"}
    assert states(progress, "compile-extension") == states(progress, "compile-old-extension") == {"cached"}


def test_wheel_hands_back_a_wheel_and_leaves_no_image(project):
    project.copy("tests/images/fixtures/project/ops/scaling")
    before = set(images.labelled(project.engine, "org.imgbuild.cell"))
    words = ["wheel", "--cell", "cu121-torch241", "--arch", "8.6", "./scaling", "--out", "out dir", "--json"]
    (made,) = json.loads(project.imgbuild(*words).stdout)
    with zipfile.ZipFile(project.folder / made["wheel"]) as wheel:
        assert any(name.endswith(".cpython-312-x86_64-linux-gnu.so") for name in wheel.namelist())
    assert set(images.labelled(project.engine, "org.imgbuild.cell")) == before


def test_a_cpu_only_result_is_refused_and_old_flags_are_pointed_out(project):
    setup = "setuptools.Extension('plain._C', ['plain.c'], extra_compile_args=['-std=c++11'])"
    project.write(
        {
            "plain/setup.py": f"import torch, setuptools\nsetuptools.setup(name='plain', ext_modules=[{setup}])",
            "plain/plain.c": C_MODULE,
            "plain/outer/inner/answer.h": "#define ANSWER 1",
        }
    )
    done = project.imgbuild("wheel", "--cell", "cu121-torch241", "./plain", "--out", "out", expect=1)
    assert "CPU-only" in done.stderr and "setup.py:2" in done.stderr
    assert list((project.folder / "out").iterdir()) == []


def test_a_framework_is_built_from_git_with_nested_submodules_and_its_companion_against_it(project):
    """A stand-in: torch itself compiles for a day."""
    inner = project.repository("inner", {"answer.h": "#define ANSWER 42\n"})
    outer = project.repository("outer", {"README": ""}, {"inner": inner})
    setup = (
        "import os\nfrom setuptools import Extension, setup\n"
        "setup(name='torch', version=os.environ['PYTORCH_BUILD_VERSION'], packages=['torch'],"
        " ext_modules=[Extension('torch._C', ['module.c'])])"
    )
    files = {"setup.py": setup, "module.c": C_MODULE, "torch/__init__.py": "from ._C import answer"}
    torch = project.repository("torch.git", files, {"outer": outer})
    setup = "import torch\nfrom setuptools import setup\nsetup(name='torchvision', version=f'0.{torch.answer}')"
    vision = project.repository("vision.git", {"python/setup.py": setup})
    name, content = make_wheel("torchaudio", "7.0")
    (project.folder / name).write_bytes(content)
    mirrored = {
        "git": "https://git.example.org/torch.git",
        "ref": "v1",
        "mirrors": {"https://git.example.org/torch.git": torch},
    }
    sources = {
        "torch": mirrored,
        "torchvision": {"git": vision, "subdirectory": "python"},
        "torchaudio": f"./{name}",
    }
    project.matrix(**CELL, build_from=sources)
    project.build("--no-test")
    script = "from importlib.metadata import version as v; print(v('torch'), v('torchvision'), v('torchaudio'))"
    assert project.python(script) == "2.4.1 0.42 7.0"


@pytest.mark.slow
def test_gsplat_and_torch_scatter_compile_from_their_source_archives(project):
    project.matrix(**CELL, extensions=["gsplat", "torch-scatter"])
    progress = project.build()["progress"]
    print(progress)
    assert checks(progress)["extension:gsplat"] == checks(progress)["extension:torch-scatter"] == "passed"
