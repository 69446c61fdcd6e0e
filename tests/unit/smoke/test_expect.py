import json
from dataclasses import replace

import pytest

from imgbuild.cell import Extension, Extras
from imgbuild.smoke.expect import expectations


def test_a_torch_cell(cell):
    assert expectations(cell) == {
        "id": "cu121-torch241",
        "cuda": "12.1",
        "nvcc": "12.1",
        "cudnn": "9.1",
        "framework": {"name": "torch", "version": "2.4.1"},
        "gcc": "11",
        "python": "3.12",
        "archs": ["8.6", "9.0"],
        "features": [],
        "extensions": [],
        "toolkit": "own",
    }


def test_what_is_built_from_source_is_an_extension_unless_it_is_the_framework(cell):
    torch, vision, gsplat = (Extension(name, "pypi", name) for name in ("torch", "torchvision", "gsplat"))
    extras = Extras(features=("npp", "gl"), extensions=(gsplat,), build_from=(torch, vision))
    found = expectations(replace(cell, extras=extras))
    assert (found["extensions"], found["features"]) == (["gsplat", "torchvision"], ["gl", "npp"])
    assert json.loads(json.dumps(found)) == found


def test_plain_python_is_not_expected_to_hold_cuda_code(cell):
    ops, clip = Extension("ops", "path", "/ops"), Extension("clip", "path", "/clip", cuda=False)
    both = expectations(replace(cell, extras=Extras(extensions=(ops, clip))))
    assert both == expectations(replace(cell, extras=Extras(extensions=(ops,))))
    assert both["extensions"] == ["ops"]


@pytest.mark.parametrize(
    ("base", "toolkit"),
    [
        ("nvidia/cuda:12.1.1-devel-ubuntu22.04", "base"),
        ("mirror.example.org/nvidia/cuda:12.1.1-cudnn8-devel-ubuntu22.04", "base"),
        ("ubuntu:22.04", "own"),
    ],
)
def test_whose_toolkit_it_is(cell, base, toolkit):
    assert expectations(replace(cell, base=base))["toolkit"] == toolkit
