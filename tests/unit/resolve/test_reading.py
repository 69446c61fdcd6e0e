"""A small project for each way in which research repositories say what they need."""

import os
import subprocess
from dataclasses import replace

import pytest

from imgbuild.resolve.candidates import TORCH_INDEX
from imgbuild.resolve.resolution import resolve
from imgbuild.resolve.target import find_target


def cuda_setup(name, module):
    return f"from setuptools import setup\nsetup(name={name!r}, ext_modules=[CUDAExtension({module!r}, ['a.cu'])])\n"


def readme(*commands, heading="Installation"):
    return f"# A paper\n\n## {heading}\n\n```sh\n" + "\n".join(commands) + "\n```\n"


def extensions(found):
    return [extension.name for extension in found.cell.extras.extensions]


def line_with(found, text):
    (line,) = [line for line in found.written.read_text().splitlines() if text in line.partition("#")[0]]
    return line


@pytest.fixture
def committed(project):
    def commit(day, files):
        root = project(files)
        env = os.environ | {f"GIT_{who}_DATE": f"{day}T12:00:00Z" for who in ("AUTHOR", "COMMITTER")}
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        for words in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Add files")):
            subprocess.run(["git", *words], cwd=root, env=env, check=True)
        return root

    return commit


def test_each_line_says_where_it_came_from(resolved):
    files = {"README.md": readme("pip install torch==2.4.1 tqdm==4.66.1"), "train.py": "import tqdm\nimport yaml\n"}
    found = resolved(files, write=True)
    assert found.cell.extras.packages == ("tqdm==4.66.1", "pyyaml")
    assert found.cell.extras.imports == ("train.py",)
    assert line_with(found, "torch:").endswith("# keeps torch 2.4.1 (README.md:6)")
    assert line_with(found, "tqdm").endswith("# README.md:6")
    assert line_with(found, "pyyaml").endswith("# imported at train.py:2")


def test_what_is_declared_outweighs_what_is_instructed(resolved):
    files = {"requirements.txt": "torch==2.4.1\ntimm==0.9.2", "README.md": readme("pip install torch==1.9 timm==0.4.5")}
    found = resolved(files, write=True)
    assert (found.cell.torch, found.cell.extras.packages, found.compromises) == ("2.4.1", ("timm==0.9.2",), ())


def test_of_two_instructed_versions_the_first_counts(resolved):
    found = resolved({"README.md": readme("pip install torch==2.3.0", "pip install torch==2.5.1")})
    assert found.cell.torch == "2.3.0"


def test_an_optional_instruction_counts_where_it_is_imported(resolved):
    page = readme("pip install torch") + readme("pip install wandb==0.15.0 trimesh==3.9.0", heading="Optional")
    found = resolved({"README.md": page, "train.py": "import trimesh\n"}, write=True)
    assert found.cell.extras.packages == ("trimesh==3.9.0",)


def test_an_optional_import_is_left_out_and_an_unknown_one_is_reported(resolved):
    script = "import torch\nimport zzyzx_tools\ntry:\n    import wandb\nexcept ImportError:\n    pass\n"
    found = resolved({"train.py": script}, write=True)
    assert found.cell.extras.packages == ()
    assert any(warning.startswith("train.py:2 imports zzyzx_tools") for warning in found.warnings)


def test_only_instructed_or_imported_extensions_are_built_in_their_order(resolved):
    files = {f"{name}/setup.py": cuda_setup(name, f"{name}_cuda") for name in ("alpha", "beta", "gamma", "unused")}
    files |= {"README.md": readme("pip install ./gamma", "pip install ./beta"), "train.py": "import alpha_cuda\n"}
    assert extensions(resolved(files, write=True)) == ["gamma", "beta", "alpha"]


def test_a_package_that_is_also_built_from_a_folder_is_installed_once(resolved):
    files = {
        "requirements.txt": "torch-scatter",
        "README.md": readme("pip install third/pytorch_scatter"),
        "third/pytorch_scatter/setup.py": cuda_setup("torch_scatter", "torch_scatter._cuda"),
        "train.py": "import torch_scatter\n",
    }
    found = resolved(files, write=True)
    assert [extension.kind for extension in found.cell.extras.extensions] == ["path"]


def test_a_build_that_the_checkout_would_hide_is_made_in_place(resolved):
    files = {
        "ops/setup.py": cuda_setup("ops", "ops._C"),
        "ops/__init__.py": "from . import _C\n",
        "flat/setup.py": cuda_setup("flat", "flat_cuda"),
        "train.py": "import ops\nimport flat_cuda\n",
    }
    found = resolved(files, write=True)
    assert {one.name: one.in_place for one in found.cell.extras.extensions} == {"ops": True, "flat": False}


def test_a_conda_name_is_not_assumed_to_be_a_pypi_name(resolved):
    lines = "".join(f"- {name}\n" for name in ("bash", "suitesparse=5.10", "google-sparsehash", "gxx_linux-64", "tqdm"))
    extras = resolved({"environment.yml": f"dependencies:\n{lines}"}, write=True).cell.extras
    assert (extras.packages, extras.apt) == (("tqdm",), ("libsparsehash-dev",))
    assert extras.conda == ("bash", "suitesparse==5.10.*")


def test_a_project_that_imports_torchvision_gets_a_cell_with_it(project):
    target = replace(find_target(["3090"], "550"), lacks=(TORCH_INDEX,))
    files = {"requirements.txt": "torch==1.11.0", "train.py": "import torch\n"}
    assert resolve(project(files), target, []).cell.id == "cu112-torch1110"
    found = resolve(project({"train.py": "import torchvision\n"}), target, [])
    assert found.cell.id == "cu121-torch212"
    assert found.compromises == ("torch 1.11.0 (requirements.txt:1) becomes 2.1.2: cu112-torch1110 has no torchvision",)


@pytest.mark.parametrize(
    ("day", "gpu", "torch", "python", "compromised"),
    [
        ("2024-03-01", "3090", "2.2.2", "3.11", False),
        ("2025-02-10", "3090", "2.6.0", "3.12", False),
        ("2020-05-01", "3090", "1.9.1", "3.7", True),
        ("2022-06-01", "5090", "2.8.0", "3.9", True),
    ],
)
def test_the_date_chooses_as_far_as_the_gpu_allows(resolved, committed, day, gpu, torch, python, compromised):
    found = resolved(committed(day, {"train.py": "import torch\n"}), gpu, write=True)
    assert (found.cell.torch, found.cell.python, str(found.cell.extras.as_of)) == (torch, python, day)
    assert any(f"project's date ({day})" in text for text in found.compromises) == compromised


@pytest.mark.parametrize(
    ("name", "day", "said"),
    [
        ("jax", "2023-08-29", ["is before any jax", "jax 0.4.20, the oldest that imgbuild knows, becomes 0.4.22"]),
        ("jax", "2023-11-20", ["(2023-11-20), becomes 0.4.22: it has no CUDA build on PyPI"]),
        ("tensorflow", "2019-03-01", ["is before any tensorflow that imgbuild knows"]),
    ],
)
def test_a_date_before_the_first_build_is_a_compromise(resolved, committed, name, day, said):
    found = resolved(committed(day, {"requirements.txt": name}), "RTX 3090")
    assert all(part in text for part, text in zip(said, found.compromises, strict=True))


def test_a_pin_that_cannot_hold_is_not_traded_for_a_cell_that_needs_an_index(resolved):
    assert resolved({"requirements.txt": "torch==1.13.1"}, "5090").cell.torch == "2.8.0"


def test_a_cell_whose_index_cannot_be_had_is_passed_over(project):
    root, target = project({"requirements.txt": "torch==2.0.1+cu118"}), find_target(["H100"], "550")
    assert resolve(root, target, []).cell.torch == "2.0.1"
    found = resolve(root, replace(target, lacks=(TORCH_INDEX,)), [])
    assert found.cell.torch == "2.1.2"
    assert "needs PyTorch's own index, which cannot be had here" in found.compromises[0]


def test_a_pin_with_no_wheel_for_any_python_does_not_choose_the_newest(resolved):
    assert resolved({"requirements.txt": "torch>=2\nopen3d==0.9"}, "3090").cell.python == "3.12"


def test_a_shim_is_named_only_where_the_cell_lacks_the_name(resolved):
    files = {"train.py": "import torch\nfrom torch._six import inf\n"}
    old = resolved(files, torch="1.13.1", write=True)
    old.written.unlink()
    new = resolved(files, torch="2.4.1", write=True)
    (shim,) = new.cell.extras.shims
    assert old.cell.extras.shims == ()
    assert "# train.py:2 uses torch._six" in line_with(new, shim)


def test_a_name_with_no_shim_chooses_an_older_torch_or_is_said_plainly(resolved):
    files = {"train.py": "import torch\ntorch.rfft(torch.ones(4), 1)\n"}
    assert resolved(files, "V100").cell.torch.startswith("1.7")
    warnings = resolved(files, "5090").warnings
    assert any("train.py:2 uses torch.rfft" in text and "cannot run in cu128" in text for text in warnings)


def test_a_package_with_a_name_for_each_cuda_gets_the_cells(resolved):
    found = resolved({"train.py": "import torch\nimport spconv.pytorch\n"}, torch="2.4.1", write=True)
    assert found.cell.extras.packages == ("spconv-cu120",)


def test_an_empty_submodule_and_a_step_that_is_not_understood_are_named(resolved):
    files = {
        ".gitmodules": '[submodule "lib"]\n\tpath = third/lib\n\turl = https://example.org/lib\n',
        "README.md": readme("pip install tqdm", "./configure --fast"),
    }
    warnings = "\n".join(resolved(files).warnings)
    assert "the submodule third/lib is empty" in warnings
    assert "README.md:7: this step is not carried out: ./configure --fast" in warnings
