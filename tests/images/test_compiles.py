"""The compiler cache, the look-ahead and the light headers, in the real cell."""

import re
import shutil
import uuid

import pytest
from workspaces import ROOT, Workspace

from imgbuild.engine.containers import run_job

pytestmark = pytest.mark.usefixtures("built")

SETUP = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

modules = [CUDAExtension(name, ["module.cpp", f"{name}.cu"]) for name in ("one", "two")]
command = BuildExtension.with_options(use_ninja=False)
setup(name="ops", version="1", py_modules=["ops"], ext_modules=modules, cmdclass={"build_ext": command})
"""
MODULE = """
#include <Python.h>
#define JOIN(a, b) a##b
#define INIT(name) JOIN(PyInit_, name)
int answer();
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "module"};
PyMODINIT_FUNC INIT(TORCH_EXTENSION_NAME)() {
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddIntConstant(module, "answer", answer());
    return module;
}
"""
# The answer is on the host's side alone, which `nvcc -E` does not show.
KERNEL = "__global__ void kernel() {{}}\n#ifndef __CUDA_ARCH__\nint answer() {{ return {}; }}\n#endif\n"
SOURCES = {
    "setup.py": SETUP,
    "ops.py": "",
    "module.cpp": MODULE,
    "one.cu": KERNEL.format(1),
    "two.cu": KERNEL.format(2),
}


def test_only_what_has_changed_is_compiled_again_in_any_project(project, tmp_path_factory):
    extension = {"path": "ops", "env": {"CCACHE_NAMESPACE": uuid.uuid4().hex}}
    project.matrix(cuda="12.1", torch="2.4.1", archs=["8.6"], extensions=[extension])
    project.write({f"ops/{name}": text for name, text in SOURCES.items()})
    progress = project.build("--no-test")["progress"]
    assert re.search(r"compiling 1 of 4: (one|two).cu\n", progress) and "compiled 4 of 4 files" in progress

    other = Workspace(project.engine, tmp_path_factory.mktemp("other"))
    shutil.copytree(project.folder / "ops", other.folder / "ops")
    other.matrix(cuda="12.1", torch="2.4.1", archs=["8.6"], extensions=[extension], env={"UNRELATED": "1"})
    other.write({"ops/ops.py": "edited = True", "ops/two.cu": KERNEL.format(3)})
    try:
        assert "compiled 1 of 4 files (two.cu)" in other.build("--no-test")["progress"]
        assert other.python("import torch, one, two, ops; print(one.answer, two.answer, ops.edited)") == "1 3 True"
    finally:
        other.remove_images()


def test_the_real_build_takes_every_file_from_the_look_ahead_and_stops_at_an_error(engine, cell_image):
    script = (
        "cp -r /source ~/source && cd ~/source && python setup.py -q build_ext >&2 && ccache --print-stats"
        " && NVCC_APPEND_FLAGS=-DOTHER python setup.py -q build_ext --force >&2"
        " && echo misspelt >> two.cu && rm -r build && python setup.py -q build_ext"
    )
    files = {f"/source/{name}": text.encode() for name, text in SOURCES.items()}
    env = {"CCACHE_DIR": "/tmp/cache", "TORCH_CUDA_ARCH_LIST": "8.6"}
    done = run_job(engine, cell_image, ["sh", "-c", script], files=files, env=env, user="54321")
    assert "\ncache_miss\t4\n" in done.stdout and "\ndirect_cache_hit\t4\n" in done.stdout, done.stdout + done.stderr
    assert re.search(r"compiled 2 of 4 files \(\w+.cu, \w+.cu\)", done.stderr)
    assert done.exit_code == 1 and done.stderr.count("two.cu(5): error") == 1, done.stderr


@pytest.mark.slow
def test_light_headers_give_the_same_device_code_and_the_same_behaviour(engine, cell_image):
    use = (
        "import torch, blend; x = torch.linspace(-1, 1, 9)\n"
        "print(blend.blend(x, -x, 0.25).tolist(), blend.blend(x.double(), x.double(), 0.5).tolist())\n"
        "try: blend.blend(x, x[:2], 1)\nexcept RuntimeError as error: print(str(error).splitlines()[0])"
    )
    script = (
        "for light in 1 0; do touch blend.cu"
        " && IMGBUILD_LIGHT_HEADERS=$light python setup.py -q build_ext -i >&2 || exit"
        '; ninja -C build/temp.* -t deps | grep -c imgbuild_light; cuobjdump -sass blend.*.so; python -c "$0"'
        "; echo @@; done"
    )
    files = {"/source": ROOT / "tests/images/fixtures/heavy-headers"}
    env = {"TORCH_CUDA_ARCH_LIST": "8.6"}
    done = run_job(engine, cell_image, ["sh", "-c", script, use], files=files, env=env, workdir="/source")
    assert done.exit_code == 0, done.stderr
    light, plain = (part.strip().split("\n", 1) for part in done.stdout.split("@@")[:2])
    assert (light[0], plain[0]) == ("1", "0")
    assert light[1] == plain[1] and "FFMA" in light[1] and "the shapes differ: [9] and [2]" in light[1]
