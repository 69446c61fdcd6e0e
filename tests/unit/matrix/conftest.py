import os
from pathlib import Path

import pytest

from imgbuild.errors import BadInput
from imgbuild.matrix.load import load_matrix


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("IMGBUILD_") and name != "IMGBUILD_HOME"]:
        monkeypatch.delenv(name)


@pytest.fixture
def load():
    """Writes ./matrix.yaml and reads it."""

    def load(content):
        Path("matrix.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_matrix(None)

    return load


@pytest.fixture
def cell(load):
    """The one cell of a matrix with CUDA 12.1, torch 2.4.1 and these further keys."""

    def cell(keys="", defaults=""):
        (only,) = load(f"cells: [{{cuda: 12.1, torch: 2.4.1, {keys}}}]\ndefaults: {{{defaults}}}").cells
        return only

    return cell


@pytest.fixture
def refusal(load):
    def refusal(content):
        with pytest.raises(BadInput) as raised:
            load(content)
        return str(raised.value)

    return refusal
