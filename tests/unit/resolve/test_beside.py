"""Projects in JAX or TensorFlow, alone and beside another framework."""

import pytest

from imgbuild.compat.guests import served
from imgbuild.compat.sources import sources

NO_TENSORFLOW = 'tensorflow; sys_platform == "never"'


def repository(*lines, code=None):
    script = {"train.py": f"{code}\nif __name__ == '__main__':\n    pass\n"} if code else {}
    return {"requirements.txt": "\n".join(lines), **script}


@pytest.mark.parametrize(
    ("lines", "cell"),
    [
        (["tensorflow==2.15.0"], "cu122-tensorflow2150"),
        (["tensorflow[and-cuda]==2.15.0.post1"], "cu122-tensorflow2150"),
        (["keras"], "cu128-tensorflow2221"),
        (["keras==2.13.1"], "cu118-tensorflow2131"),
        (["keras==3.5.0"], "cu128-tensorflow2221"),
        (["flax"], "cu132-jax0121"),
        (["keras", "jax[cuda12]==0.4.38"], "cu126-jax0438"),
        (["jax==0.4.35", "jaxlib==0.4.34", "jax-cuda12-pjrt==0.4.35"], "cu124-jax0435"),
        (["jaxlib==0.4.25+cuda11.cudnn86"], "cu118-jax0425"),
    ],
)
def test_each_gets_its_own_cell_with_no_compromise(resolved, lines, cell):
    found = resolved(repository(*lines), write=True)
    assert (found.cell.id, found.compromises) == (cell, ())
    assert set(found.cell.extras.packages) <= {"keras", "keras==2.13.1", "keras==3.5.0", "flax"} & set(lines)
    assert not [warning for warning in found.warnings if "conflicts" in warning]


def test_an_import_alone_shows_the_framework(resolved):
    assert resolved({"train.py": "import jax.numpy\nif __name__ == '__main__':\n    pass\n"}).cell.id == "cu132-jax0121"


def test_a_pin_that_cannot_hold_moves_to_the_next_release_of_jax(resolved):
    found = resolved(repository("jax==0.4.13"))
    assert found.cell.framework.version == "0.4.22"
    assert found.compromises[0].startswith("jax 0.4.13 (requirements.txt:1) becomes 0.4.22")


def test_an_h100_gets_a_ptxas_that_compiles_xla_rightly(resolved):
    assert resolved(repository("jax==0.4.30"), "H100").cell.id == "cu126-jax0430"


def test_an_open_torch_is_chosen_so_that_both_use_the_gpu(resolved):
    found = resolved(repository("torch", "jax[cuda12]==0.5.3"), write=True)
    assert (found.cell.id, found.compromises) == ("cu126-torch271", ())
    assert found.cell.extras.packages == ("jax==0.5.3", "jaxlib==0.5.3", "jax-cuda12-plugin==0.5.3")
    assert [guest.name for guest in served(found.cell)] == ["jax"]


def test_where_no_libraries_serve_both_the_project_is_told_why(resolved):
    found = resolved(repository("torch==2.1.2", "jax[cuda12]==0.5.3", "jax-cuda12-plugin==0.5.3"), write=True)
    assert (found.cell.id, found.cell.extras.packages) == ("cu121-torch212", ("jax[cpu]==0.5.3",))
    (why,) = found.compromises
    assert "jax 0.5.3 has no build for CUDA 12.1" in why and "jax 0.4.28 could use the GPU there" in why


def test_torch_never_comes_without_a_word(resolved):
    reasons = resolved(repository("flax", "timm")).reasons
    assert "the cell's framework is torch, since requirements.txt:2 asks for timm, which needs it" in reasons


@pytest.mark.parametrize(
    ("host", "code"),
    [
        ("torch", "import torch, tensorflow as tf\ntf.summary.create_file_writer('logs')"),
        ("flax", "import flax\nfrom tensorflow import data\ndata.Dataset.range(3)"),
        ("torch", "import torch\nfrom torch import nn\nimport tensorflow.compat.v1 as tf\ntf.train.Example(nn.ReLU)"),
    ],
)
def test_tensorflow_for_logs_or_data_is_the_cpu_build(resolved, host, code):
    found = resolved(repository(host, "tensorflow>=2.16", code=code), write=True)
    assert (found.cell.framework.name, found.compromises) == (host.replace("flax", "jax"), ())
    assert "tensorflow-cpu>=2.16" in found.cell.extras.packages
    assert found.cell.extras.overrides == (NO_TENSORFLOW,)


@pytest.mark.parametrize(
    "code",
    [
        "import tensorflow as tf\ntf.keras.Model()",
        "import tensorflow.compat.v1 as tf\ntf.Session()",
        "from tensorflow.python.keras import layers",
        "import tensorflow\nprint 'cannot be parsed'",
    ],
)
def test_tensorflow_for_a_model_uses_the_gpu(resolved, code):
    found = resolved(repository("torch==2.7.1", "tensorflow", code=f"import torch\n{code}"), write=True)
    assert found.cell.extras.packages == ("tensorflow==2.20.0",)


def test_a_jax_that_the_code_leaves_idle_does_not_take_the_cell(resolved):
    code = "import tensorflow as tf\ntf.keras.Model()"
    found = resolved(repository("jax==0.4.13", "tensorflow==2.12.0", code=code), write=True)
    assert (found.cell.id, found.cell.extras.packages) == ("cu118-tensorflow2120", ("jax[cpu]==0.4.13",))


@pytest.mark.parametrize(
    ("line", "pins"), [("tensorflow==2.11.0", {"numpy<2"}), ("jax==0.4.23", {"numpy<2", "scipy<1.13"})]
)
def test_a_cpu_build_keeps_the_pins_that_it_needs(resolved, line, pins):
    found = resolved(repository("torch==2.4.1", line, code="import torch"), write=True)
    assert (served(found.cell), set(sources(found.cell).pins)) == ((), pins)


def test_a_torch_that_is_asked_for_on_the_cpu_leaves_the_gpu_to_jax(resolved):
    found = resolved(repository("jax[cuda12]==0.6.2", "torch==2.4.1+cpu"), "H100", write=True)
    assert [(guest.name, guest.version) for guest in served(found.cell)] == [("jax", "0.6.2")]
    (why,) = found.compromises
    assert why.startswith("torch 2.4.1") and why.endswith("with it, jax could not use the GPU")


def test_tensorflow_1_is_declared_and_its_fate_is_told(resolved):
    found = resolved(repository("tensorflow-gpu==1.15"))
    assert found.declared == {"python": None, "torch": None, "cuda": None, "tensorflow": "1.15"}
    assert "starts at tensorflow 2.10.0, and code for an earlier major version may not run" in found.compromises[0]


@pytest.mark.parametrize(("keras", "version"), [("==2.12.0", "2.12.1"), ("==2.2.4", "2.10.0"), (">=2.4", "2.22.1")])
def test_keras_2_chooses_its_tensorflow(resolved, keras, version):
    assert resolved(repository(f"keras{keras}", "tensorflow")).cell.framework.version == version
