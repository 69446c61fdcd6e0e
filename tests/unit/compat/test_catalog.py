import pytest

from imgbuild.compat import catalog


@pytest.mark.parametrize(
    ("vision", "torch"),
    [("0.19.1", "2.4.1"), ("0.15.2+cu118", "2.0.1"), ("0.16", "2.1.2"), ("0.8.0", "1.7.0"), ("0.1", None)],
)
def test_torch_for_torchvision(vision, torch):
    assert catalog.torch_for_torchvision(vision) == torch


def test_torch_for_torchaudio():
    assert [catalog.torch_for_torchaudio(v) for v in ("2.0.2", "2.11.0")] == ["2.0.1", "2.11.0"]


def test_cxx_standard(cell):
    texts = ("cu112-torch191", "cu121-torch241", "cu132-torch2160", "cu102", "cu121")
    assert [catalog.cxx_standard(cell(text)) for text in texts] == [14, 17, 20, 14, 17]


def test_nvcc_archs():
    assert "9.0" in catalog.nvcc_archs("11.8")
    assert "7.0" not in catalog.nvcc_archs("13.0")
