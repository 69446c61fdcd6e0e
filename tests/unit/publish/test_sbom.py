import json
from dataclasses import replace

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from packageurl import PackageURL
from published import APT, CELL

from imgbuild.errors import Failed
from imgbuild.files import shipped
from imgbuild.lock.model import Lock, LockedExtension, Package, loads
from imgbuild.publish.sbom import distribution_of, make_sbom

DIGEST = "sha256:" + "a" * 64
SHA = "b" * 64
LOCK = Lock(
    {},
    (
        Package("framework", "torch-index", "Some_Torch", "2.4.1+cu118", "cp312", SHA, "t-2.4.1+cu118.whl"),
        Package("python", "conda", "zlib", "1.3", "h0_1", SHA, "linux-64/zlib-1.3-h0_1.conda"),
        Package("build", "conda", "zlib", "1.3", "h0_1", SHA, "linux-64/zlib-1.3-h0_1.conda"),
        Package("build", "conda", "uv", "0.9", "h0_0", SHA, "linux-64/uv-0.9-h0_0.conda"),
        Package("nvcc", "deb", "libnvvm4", "11.8.89~11.8.0-5", "amd64", SHA, "pool/n/libnvvm4.deb"),
    ),
    (LockedExtension("raster", "git", "c" * 40), LockedExtension("scatter", "pypi", SHA, "2.1.2")),
)


def test_it_is_valid_against_the_schema():
    path = shipped() / "locks" / f"{CELL}.json"
    real = loads(path.read_bytes(), path)
    text = make_sbom(CELL, DIGEST, replace(LOCK, packages=real.packages + LOCK.packages), APT).decode()
    validator = JsonStrictValidator(SchemaVersion.V1_6)
    assert validator.validate_str(text) is None
    assert validator.validate_str(text.replace("SHA-256", "SHA-255")) is not None
    assert "://" not in text
    for component in json.loads(text)["components"]:
        assert PackageURL.from_string(component["purl"]).to_string() == component["purl"]


def test_each_package_is_there_once_and_build_tools_are_marked():
    components = json.loads(make_sbom(CELL, DIGEST, LOCK, APT, "ubuntu"))["components"]
    assert {component["purl"]: component.get("scope") for component in components} == {
        "pkg:pypi/some-torch@2.4.1%2Bcu118?file_name=t-2.4.1%2Bcu118.whl": "required",
        "pkg:conda/zlib@1.3?build=h0_1&channel=conda-forge&subdir=linux-64": "required",
        "pkg:conda/uv@0.9?build=h0_0&channel=conda-forge&subdir=linux-64": "excluded",
        "pkg:deb/debian/libnvvm4@11.8.89~11.8.0-5?arch=amd64": "required",
        f"pkg:generic/raster@{'c' * 40}": None,
        "pkg:pypi/scatter@2.1.2": None,
        "pkg:deb/ubuntu/libc6@2.36-9%2Bdeb12u4?arch=amd64": None,
        "pkg:deb/ubuntu/git@1:2.39.5-0%2Bdeb12u1?arch=amd64": None,
    }
    assert len(components) == 8


def test_a_damaged_apt_list():
    with pytest.raises(Failed, match=r"apt\.txt:3"):
        make_sbom(CELL, DIGEST, LOCK, APT + "half\tline\n")


def test_the_distribution():
    assert distribution_of('VERSION_ID="22.04"\nID_LIKE=debian\nID="ubuntu"\n') == "ubuntu"
