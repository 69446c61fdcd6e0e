from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imgbuild.cell import Extension, Extras, Framework, Request
from imgbuild.compat import catalog
from imgbuild.compat.defaults import complete
from imgbuild.compat.findings import findings
from imgbuild.compat.ids import parse_id
from imgbuild.compat.rules import check, require
from imgbuild.compat.versions import older
from imgbuild.errors import BadInput

OWN_TORCH = Extras(build_from=(Extension("torch", "git", "https://example.org/torch.git"),))
NVDIFFRAST = Extras(extensions=(Extension("raster", "git", "https://example.org/NVlabs/nvdiffrast.git"),))


def nvidia(tag):
    return {"base": f"nvidia/cuda:{tag}-ubuntu22.04"}


def rules_of(problems):
    return " ".join(problem.rule for problem in problems)


@pytest.mark.parametrize(
    ("text", "fields", "rules", "suggestion"),
    [
        ("cu121-torch241-gcc13", {}, "gcc gcc13-float32", "cu121-torch241-gcc12"),
        ("cu121-torch241-py310-gcc8", {}, "gcc", "cu121-torch241-py310-gcc9"),
        ("cu121-cudnn8-gcc4", {}, "gcc", "cu121-cudnn8-gcc7"),
        ("cu132-torch2160-gcc10", {}, "gcc", "cu132-torch2160-gcc11"),
        ("cu121-torch212-gcc12", {}, "pybind11-cast", "cu121-torch212"),
        ("cu113-torch1121-gcc10", {}, "torch112-gcc", "cu113-torch1121"),
        ("cu128-torch2110-gcc14", {}, "torch211-gcc14", "cu128-torch2110-gcc13"),
        ("cu115-torch1110-gcc11", {}, "gcc11-std-function", "cu115-torch1110"),
        ("cu124-torch212", {}, "build", "cu121-torch212"),
        ("cu121-torch247", {}, "release", "cu121-torch241"),
        ("cu127", {}, "release", "cu128-cudnn9"),
        ("cu92-torch140", {}, "release build", "cu100-torch140"),
        ("cu121-torch212-py312", {}, "python", "cu121-torch212"),
        ("cu124-torch251-py38", {}, "python", "cu124-torch251-py39"),
        ("cu121-cudnn8-py27", {}, "python", "cu121-cudnn8-py37"),
        ("cu121-torch241-cudnn8", {}, "cudnn", "cu121-torch241"),
        ("cu121-torch241", {"cudnn": "9.5"}, "cudnn", None),
        ("cu121-jittor1311-cudnn9", {}, "cudnn", "cu121-jittor1311"),
        ("cu130-cudnn8", {}, "cudnn", "cu130-cudnn9"),
        ("cu121-mxnet191", {}, "build", "cu117-mxnet191"),
        ("cu117-torch201-nvcc121", {}, "nvcc", "cu117-torch201"),
        ("cu112-torch1110", {"gpus": ("H20",)}, "gpu", "cu118-torch201"),
        ("cu110-torch171", {"gpus": ("RTX 3070",)}, "gpu", "cu111-torch181"),
        ("cu121-torch241", {"gpus": ("RTX 5090",)}, "gpu gpu", "cu128-torch271"),
        ("cu128-torch2110", {"gpus": ("V100",)}, "gpu", "cu126-torch2110"),
        ("cu121-torch241", {"gpus": ("K80", "B200")}, "gpu gpu gpu gpu", None),
        ("cu128-jittor1311", {"gpus": ("B200",)}, "gpu", None),
        ("cu117-torch201", {"archs": ("8.9",)}, "arch", "cu118-torch201"),
        ("cu121-torch212", {"archs": ("9.0a",)}, "arch", "cu121-torch222"),
        ("cu121-cudnn8", {"archs": ("9.5",)}, "arch", None),
        ("cu121-torch241", {"base": "debian:13"}, "glibc241-cospi", "cu130-torch291"),
        ("cu126-torch271", {"base": "ubuntu:18.04"}, "glibc", "cu126-torch260"),
        ("cu121-torch241", {"base": "alpine:3"}, "base", None),
        ("cu121-torch241", nvidia("12.1.1-runtime"), "base", None),
        ("cu121-torch241", nvidia("11.8.0-devel"), "base", "cu118-torch241"),
        ("cu121-cudnn9", nvidia("12.1.1-cudnn8-devel"), "base-cudnn", "cu121-cudnn8"),
        ("cu117-torch201", {"base": "ubuntu:22.04"}, "nvcc-source", "cu117-torch201-nvcc118"),
        ("cu121-torch241", {"extras": OWN_TORCH, "gpus": ("RTX 5090",)}, "gpu", "cu128-torch241"),
    ],
)
def test_refusals(cell, text, fields, rules, suggestion):
    verdict = check(cell(text, **fields))
    assert (verdict.ok, rules_of(verdict.problems), verdict.suggestion) == (False, rules, suggestion)


@pytest.mark.parametrize(
    ("text", "fields", "rules"),
    [
        ("cu121-torch241", {"gpus": ("H100", "RTX 4090", "GTX 1080")}, ""),
        ("cu121-torch230-gcc12", {}, ""),
        ("cu112-torch191", {"gpus": ("RTX 4090",)}, "ada-before-cuda118"),
        ("cu118-torch212", {"gpus": ("RTX 4090",)}, ""),
        ("cu118-torch212", {}, ""),
        ("cu118-torch212", {"gpus": ("H100",)}, "ptx"),
        ("cu117-torch201", {}, "nvcc-source"),
        ("cu117-torch201", {"base": "example.org/ours"}, "nvcc-source"),
        ("cu117-torch201-nvcc118", {}, "nvcc"),
        ("cu121-torch241", {"base": "debian:11"}, "base-ended"),
        ("cu121-torch241", {"base": "debian:bullseye-slim"}, "base-ended"),
        ("cu134-torch2160", {}, "build"),
        ("cu124-torch251-py313", {}, "companions"),
        ("cu118-torch201", {"extras": NVDIFFRAST}, "nvdiffrast-nvcc118-sm90"),
        ("cu118-torch201", {"extras": NVDIFFRAST, "archs": ("8.6",)}, ""),
        ("cu121-cudnn9", {"gpus": ("V100",)}, "cudnn9-newest-old-gpus"),
        ("cu121-torch241", {"gpus": ("GH200",)}, "gpu-host"),
        ("cu121-torch241", nvidia("12.1.1-devel"), ""),
        ("cu121-cudnn8", nvidia("12.1.1-devel"), "base-cudnn"),
        ("cu132-torch241-py313", {"extras": OWN_TORCH, "gpus": ("RTX 5090",)}, ""),
    ],
)
def test_passes_with_these_warnings(cell, text, fields, rules):
    verdict = check(cell(text, **fields))
    assert (verdict.ok, rules_of(verdict.warnings), verdict.suggestion) == (True, rules, None)


def test_every_problem_is_reported_at_once(cell):
    verdict = check(cell("cu118-torch260-py38-gcc12-cudnn8", gpus=("B200",), base="alpine"))
    assert {problem.rule for problem in verdict.problems} == {"python", "gcc", "cudnn", "gpu", "base"}


@pytest.mark.parametrize("text", ["cu132-torch2170", "cu140-torch2170-py316-gcc16", "cu136-torch2160", "cu140"])
def test_a_newer_release_needs_the_flag(cell, text):
    refused, tried = check(cell(text)), check(cell(text), allow_unknown=True)
    assert not refused.ok and all("--allow-unknown" in problem.message for problem in refused.problems)
    assert tried.ok and "unknown-release" in rules_of(tried.warnings)


@pytest.mark.parametrize("text", ["cu140-torch241", "cu127", "cu121-torch247", "cu132-torch2170-gcc16"])
def test_the_flag_excuses_nothing_that_is_known_to_fail(cell, text):
    assert not check(cell(text), allow_unknown=True).ok


def test_the_error_says_what_where_and_what_to_do(cell):
    with pytest.raises(BadInput) as raised:
        require(cell("cu124-torch251-gcc14", origin="matrix.yaml:7"))
    assert str(raised.value).splitlines() == [
        "matrix.yaml:7: cu124-torch251-gcc14 cannot work",
        "  nvcc 12.4 accepts gcc up to 13",
        "  try: cu124-torch251-gcc13",
    ]


CUDAS = st.sampled_from([*catalog.cuda_versions(), "9.2", "12.7", "14.0"])
FRAMEWORKS = [Framework("torch", version) for version in (*catalog.torch_versions(), "1.0.0", "3.0.0")]
REQUESTS = st.builds(
    Request,
    cuda=CUDAS,
    framework=st.sampled_from([*FRAMEWORKS, None, Framework("mxnet", "1.9"), Framework("jittor", "1.3")]),
    cudnn=st.sampled_from([None, "7", "8", "9"]),
    gcc=st.none() | st.integers(4, 17).map(str),
    python=st.none() | st.integers(5, 16).map("3.{}".format),
    nvcc=st.none() | CUDAS,
)


@settings(max_examples=300)
@given(REQUESTS)
def test_an_impossible_id_always_gets_a_suggestion_that_passes(request):
    verdict = check(complete(request))
    assert verdict.ok or check(complete(parse_id(verdict.suggestion))).ok


@settings(max_examples=150)
@given(
    REQUESTS,
    st.lists(st.sampled_from(["K80", "P40", "V100", "T4", "3090", "4090", "H100", "5090"]), max_size=2),
    st.sampled_from([None, "debian:13", "ubuntu:20.04", nvidia("11.8.0-cudnn8-devel")["base"]]),
)
def test_a_suggestion_passes_with_the_same_gpus_and_base(request, gpus, base):
    fixed = {"gpus": tuple(gpus), "base": base}
    if suggestion := check(complete(replace(request, **fixed))).suggestion:
        assert check(complete(replace(parse_id(suggestion), **fixed))).ok


@pytest.mark.parametrize(
    ("text", "package", "ok"),
    [
        ("cu121-torch241", "torch==2.0.1", False),
        ("cu121-torch241", "TorchVision<0.19", False),
        ("cu118-torch212", "torch>=2.2", False),
        ("cu121-torch212", "numpy>=2", False),
        ("cu121-torch212", "numpy==2.*", False),
        ("cu121-torch212", "numpy>1.26", True),
        ("cu126-tensorflow2200", "numpy>=2.6", False),
        ("cu121-torch212", "numpy~=1.24,!=1.24.0", True),
        ("cu121-torch212", "numpy>=2; python_version > '3.12'", True),
        ("cu121-torch212", "numpy>=1.24,!=1.24.*", True),
        ("cu121-torch241", "torch!=2.4.1+cpu", True),
        ("cu121-torch241", "numpy>=2", True),
        ("cu121-torch241", "torch==2.4.1+cu121", True),
        ("cu121-torch241", "torch", True),
    ],
)
def test_packages_against_the_cells_own_pins(text, package, ok):
    verdict = check(complete(replace(parse_id(text), extras=Extras(packages=(package,)))))
    assert rules_of(verdict.problems) == ("" if ok else "packages")


@pytest.mark.parametrize(
    ("extras", "problems", "warnings"),
    [
        (Extras(env=(("A", "${B}/x"),)), "", "env"),
        (Extras(extensions=(Extension("ops", "path", "/ops", env=(("CPATH", "/x:$CPATH"),)),)), "", "env"),
        (Extras(env=(("LDFLAGS", "-Wl,-rpath,$ORIGIN"), ("PRICE", "5$"))), "", ""),
        (Extras(env=(("PATH", "/x:$PATH"),)), "", "env env"),
        (Extras(env=(("PATH", "/usr/bin:/bin"),)), "", "env"),
        (Extras(env=(("PATH", "/opt/python/bin/:/usr/bin"),)), "", ""),
        (Extras(env=(("PATH", "/usr/bin"),), prepend=(("PATH", "/opt/python/bin"),)), "", ""),
        (Extras(prepend=(("PATH", "/x"),)), "", ""),
    ],
)
def test_env_is_literal_and_must_keep_python(cell, extras, problems, warnings):
    verdict = check(cell("cu121-torch241", extras=extras))
    assert (rules_of(verdict.problems), rules_of(verdict.warnings)) == (problems, warnings)


@pytest.mark.parametrize(
    ("text", "base", "warned"),
    [
        ("cu118-torch212", "ubuntu:22.04", True),
        ("cu112-mxnet191", "mirror.example.org/library/ubuntu", True),
        ("cu117-torch201-nvcc118", "ubuntu:22.04", True),
        ("cu118-torch212", "debian:12", False),
        ("cu118-torch212", "nvidia/cuda:11.8.0-cudnn8-devel-ubuntu22.04", False),
        ("cu121-torch241", "ubuntu:22.04", False),
    ],
)
def test_debians_nvcc_on_ubuntu_needs_a_mirror(cell, text, base, warned):
    assert ("debian-mirror" in rules_of(check(cell(text, base=base)).warnings)) == warned


@pytest.mark.parametrize(
    ("text", "fields", "reason"),
    [
        ("cu102-torch1110", {}, "CUDA 10.2 has no compute-sanitizer"),
        ("cu118-torch231", {"base": "ubuntu:22.04"}, "cuda-gdb 11.8 needs Debian 12's libraries"),
        ("cu118-torch231", nvidia("11.8.0-devel"), ""),
        ("cu118-torch231", {}, ""),
        ("cu121-torch241", {"base": "ubuntu:22.04"}, ""),
    ],
)
def test_debug_is_refused_where_its_tools_cannot_be_had(cell, text, fields, reason):
    problems = check(cell(text, extras=Extras(features=("debug",)), **fields)).problems
    assert [problem.message[: len(reason)] for problem in problems] == ([reason] if reason else [])
    assert check(cell(text, **fields)).ok


@pytest.mark.parametrize("gpu", ["RTX 4090", "L4", "H100", "RTX 5090"])
@pytest.mark.parametrize("nvcc", [None, "11.8"])
def test_no_cell_is_silent_where_torch_hands_nvrtc_a_gpu_that_it_does_not_know(gpu, nvcc):
    old = [cell for cell in catalog.candidates() if "11.1" <= cell.cuda <= "11.7" and older(cell.torch, "1.13")]
    assert len(old) > 10
    for cell in old:
        found = list(findings(complete(Request(cell.cuda, cell.framework, nvcc=nvcc, gpus=(gpu,)))))
        assert any(each.level == "refuse" or "NVRTC" in each.message for each in found), cell.id


@pytest.mark.parametrize(("registry", "deleted"), [("", True), ("docker.io/", True), ("example.org/", False)])
def test_only_nvidias_own_cuda_10_images_are_deleted(cell, registry, deleted):
    verdict = check(cell("cu102-torch1121", base=f"{registry}nvidia/cuda:10.2-cudnn7-devel-ubuntu18.04"))
    assert verdict.ok and ("has deleted" in verdict.warnings[0].message) == deleted
