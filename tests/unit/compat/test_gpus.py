import pytest

from imgbuild.compat.gpus import Gpu, find_gpu
from imgbuild.compat.tables import table
from imgbuild.errors import BadInput


@pytest.mark.parametrize(
    ("text", "name", "arch"),
    [
        ("3070", "RTX 3070", "8.6"),
        ("rtx3070ti", "RTX 3070 Ti", "8.6"),
        ("970", "GTX 970", "5.2"),
        ("4090D", "RTX 4090 D", "8.9"),
        ("a6000", "RTX A6000", "8.6"),
        ("h100sxm", "H100", "9.0"),
        ("H20", "H20", "9.0"),
        ("NVIDIA H20-3e", "H20", "9.0"),
        ("NVIDIA H100 80GB HBM3", "H100", "9.0"),
        ("NVIDIA A100-SXM4-40GB", "A100", "8.0"),
        ("NVIDIA A100-SXM4-80GB MIG 1g.10gb", "A100", "8.0"),
        ("NVIDIA A10-24Q", "A10", "8.6"),
        ("NVIDIA A10G", "A10G", "8.6"),
        ("Tesla T4", "T4", "7.5"),
        ("Tesla V100S-PCIE-32GB", "V100S", "7.0"),
        ("Quadro T1000", "T1000", "7.5"),
        ("NVIDIA GeForce RTX 4060 Laptop GPU", "RTX 4060", "8.9"),
        ("NVIDIA GeForce RTX 4070 Ti SUPER", "RTX 4070 Ti", "8.9"),
        ("GeForce GTX 1660 Ti with Max-Q Design", "GTX 1660 Ti", "7.5"),
        ("NVIDIA RTX 4000 SFF Ada Generation", "RTX 4000 Ada", "8.9"),
        ("NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", "RTX PRO 6000", "12.0"),
        ("sm_86", "sm_86", "8.6"),
        ("12.0", "sm_120", "12.0"),
    ],
)
def test_names(text, name, arch):
    assert find_gpu(text) == Gpu(name, arch)


def test_every_card_is_found_by_its_own_name():
    cards = [Gpu(row["name"], row["arch"]) for row in table("gpus")["rows"]]
    assert [find_gpu(card.name) for card in cards] == cards


@pytest.mark.parametrize(
    ("text", "candidates"),
    [
        ("RTX 6000", ["ambiguous", "RTX PRO 6000 (12.0)", "RTX 6000 Ada (8.9)", "Quadro RTX 6000 (7.5)"]),
        ("Titan", ["TITAN RTX (7.5)", "TITAN V (7.0)"]),
        ("TITAN X", ["(6.1)", "(5.2)"]),
        ("H1000", ["unknown", "H100 (9.0)"]),
        ("GTX 3070", ["RTX 3070"]),
        ("", ["compute_cap"]),
    ],
)
def test_nothing_is_guessed(text, candidates):
    with pytest.raises(BadInput) as raised:
        find_gpu(text)
    assert [candidate for candidate in candidates if candidate not in str(raised.value)] == []
