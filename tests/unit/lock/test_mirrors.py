import os

import pytest
from projects import Project

from imgbuild.lock import hostconfig
from imgbuild.lock.mirrors import find_mirrors
from imgbuild.network import proxies
from imgbuild.settings import load_settings

A, B = "https://a.example.org", "https://b.example.org"
DEBIAN = 'NAME="Debian GNU/Linux"\nID=debian\nVERSION_CODENAME=bookworm\n'


@pytest.fixture
def host(tmp_path, monkeypatch, capsys):
    """Writes files, whose names start with home/ or etc/, and sets variables."""
    project = Project(tmp_path, monkeypatch, capsys)
    project.enter(".")
    monkeypatch.setattr("sys.prefix", str(tmp_path / "venv"))

    def host(configuration):
        for name, content in configuration.items():
            if "/" in name:
                project.write(name, content)
            else:
                project.setenv(**{name: content})
        return find_mirrors(load_settings())

    return host


def pip(url, section="global", key="index-url"):
    return f"[{section}]\n{key} = {url}\n"


@pytest.mark.parametrize(
    ("configuration", "index"),
    [
        ({}, None),
        ({"IMGBUILD_PYPI_INDEX": A, "PIP_INDEX_URL": B}, A),
        ({"UV_DEFAULT_INDEX": f"company={A}", "PIP_INDEX_URL": B}, A),
        ({"PIP_INDEX_URL": A, "home/.config/pip/pip.conf": pip(B)}, A),
        ({"home/.pip/pip.conf": pip(A), "etc/pip.conf": pip(B)}, A),
        ({"venv/pip.conf": pip(A), "home/.config/pip/pip.conf": pip(B)}, A),
        ({"home/.config/pip/pip.conf": pip(B), "etc/pip.conf": pip(A, "install")}, A),
        ({"XDG_CONFIG_HOME": "", "home/.config/pip/pip.conf": pip(A, key="index_url")}, A),
        ({"etc/pip.conf": pip(f"{A}/a%20b").replace("\n", "\r\n").encode("utf-8-sig")}, f"{A}/a%20b"),
        ({"PIP_CONFIG_FILE": "own/pip.conf", "own/pip.conf": "", "home/.pip/pip.conf": pip(B)}, None),
        ({"PIP_CONFIG_FILE": os.devnull, "etc/pip.conf": pip(B)}, None),
        ({"home/.pip/pip.conf": b"\xff broken", "etc/pip.conf": pip(A)}, A),
        ({"home/.config/uv/uv.toml": f'[[index]]\nurl = "{B}"\n[[index]]\nurl = "{A}"\ndefault = true'}, A),
        ({"etc/uv/uv.toml": "index = 1"}, None),
        ({"PIP_INDEX_URL": "file:///srv/wheels"}, None),
        ({"PIP_EXTRA_INDEX_URL": B, "etc/pip.conf": pip(B, key="extra-index-url")}, None),
    ],
)
def test_the_python_index(host, configuration, index):
    assert host(configuration).pypi_index == index


@pytest.mark.parametrize(
    "configuration",
    [
        {"IMGBUILD_CONDA_CHANNEL": f"{A}/conda-forge/", "CONDA_CHANNEL_ALIAS": B},
        {"CONDA_CHANNEL_ALIAS": A, "home/.condarc": f"channel_alias: {B}"},
        {"CONDA_CHANNEL_ALIAS": B, "home/.condarc": f"custom_channels: {{conda-forge: {A}/}}"},
        {"home/.condarc": f"channels: [{B}/bioconda, {A}/conda-forge/, defaults]"},
        {"home/.mambarc": f"mirrored_channels: {{conda-forge: [{A}/conda-forge, {B}/conda-forge]}}"},
        {"home/.condarc": "channel_alias: https://${NAME}.example.org", "NAME": "a"},
        {"home/.condarc": "custom_channels: [", "etc/conda/.condarc": f"channel_alias: {A}"},
        {"home/.condarc": f"custom_channels: [1]\nchannels: 1\nchannel_alias: {A}"},
    ],
)
def test_the_conda_channel(host, configuration):
    assert host(configuration).conda_channel == f"{A}/conda-forge"


def test_with_no_conda_mirror_it_is_rattlers_default(host):
    channel = host({"home/.condarc": "channels: [conda-forge]"}).conda_channel
    assert hostconfig.conda_channel() is None
    assert channel.startswith("https://")
    assert channel.endswith("/conda-forge")


def stanza(url, suites, more=""):
    return f"Types: deb\nURIs: {url}\nSuites: {suites}\nComponents: main\n{more}\n"


@pytest.mark.parametrize(
    ("file", "content"),
    [
        (
            "sources.list",
            f"# deb {B}/debian bookworm main\ndeb [arch=amd64] {A}/debian/ bookworm contrib main",
        ),
        ("sources.list", f"deb {B}/debian bookworm-pgdg main\ndeb {A}/debian bookworm main # ours"),
        (
            "sources.list.d/debian.sources",
            stanza(f"{B}/debian-security", "bookworm-security")
            + stanza(f"{B}/debian", "bookworm", "Enabled: no\n")
            + stanza(f"{A}/debian", "bookworm bookworm-updates"),
        ),
    ],
)
def test_the_debian_mirror(host, file, content):
    assert host({"etc/os-release": DEBIAN, f"etc/apt/{file}": content}).debian_mirror == f"{A}/debian"


def test_a_vendors_repository_on_ubuntu_is_no_debian_mirror(host):
    files = {"etc/os-release": "ID=ubuntu\n", "etc/apt/sources.list": f"deb {B}/debian stable main\n"}
    assert host(files).debian_mirror is None


def test_the_ca_bundle(host):
    files = {"ca/pip.pem": "", "ca/requests.pem": "", "ca/own.pem": "", "SSL_CERT_FILE": "ca/absent.pem"}
    assert host(files | {"etc/pip.conf": pip("ca/pip.pem", key="cert")}).ca_bundle.name == "pip.pem"
    assert host({"REQUESTS_CA_BUNDLE": "ca/requests.pem"}).ca_bundle.name == "requests.pem"
    assert host({"IMGBUILD_CA_BUNDLE": "ca/own.pem"}).ca_bundle.name == "own.pem"


def test_proxies_are_given_in_both_cases(host):
    host({"HTTPS_PROXY": A, "no_proxy": "localhost"})
    assert proxies() == {"https_proxy": A, "HTTPS_PROXY": A, "no_proxy": "localhost", "NO_PROXY": "localhost"}
