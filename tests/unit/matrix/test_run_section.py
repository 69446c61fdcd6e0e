from dataclasses import astuple
from pathlib import Path

import pytest

from imgbuild.matrix.run_section import read_ports, read_volume


@pytest.mark.parametrize(
    ("text", "source", "target", "read_only"),
    [
        ("/data", "/data", "/data", False),
        ("/data/:ro", "/data", "/data", True),
        ("../a b,c://in/:ro,z", "/a b,c", "/in", True),
        ("~/$X:/in:rw", "/me/$X", "/in", False),
        ("ro", "/project/ro", "/project/ro", False),
    ],
)
def test_volumes(monkeypatch, text, source, target, read_only):
    monkeypatch.setenv("HOME", "/me")
    assert astuple(read_volume(text, Path("/project"), ""))[:3] == (Path(source), target, read_only)


@pytest.mark.parametrize(
    ("text", "ports"),
    [
        ("8888", [("127.0.0.1", 8888, 8888, "tcp")]),
        ("22:22/udp", [("127.0.0.1", 22, 22, "udp")]),
        ("0.0.0.0:1-2:3-4", [("0.0.0.0", 1, 3, "tcp"), ("0.0.0.0", 2, 4, "tcp")]),
        ("[::1]::80", [("::1", 80, 80, "tcp")]),
    ],
)
def test_ports(text, ports):
    assert [astuple(port)[:4] for port in read_ports(text, "")] == ports


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ("volumes: ['/a:b']", "neither an absolute path"),
        ("volumes: ['/a:/b:readonly']", "is not SRC[:DST][:ro]"),
        ("volumes: ['/a:/b:ro,rw']", "is not SRC[:DST][:ro]"),
        ('volumes: ["/a\\0"]', "matrix.yaml:3"),
        ("volumes: ['/a:/x/..']", "hide the whole image"),
        ("pythonpath: [$PWD/src]", "no variable is expanded"),
        ("pythonpath: ['src:']", "is not a folder"),
        ("volumes: [{source: /a}]", "single value"),
        ("ports: [0]", "from 1 to 65535"),
        ("ports: ['70000:80']", "from 1 to 65535"),
        ("ports: ['1-2:80']", "different numbers"),
        ("ports: ['example.org:80:80']", "not an IP address"),
        ("ports: [http]", "is not [[ADDRESS:]HOST:]PORT"),
        ("volume: [/a]", "did you mean volumes?"),
    ],
)
def test_a_bad_entry_is_refused_with_its_line(refusal, section, cause):
    message = refusal(f"cells: []\nrun:\n  {section}")
    assert message.startswith("matrix.yaml:3") and cause in message


def test_the_section_changes_no_cell(load, tmp_path):
    text = "cells: [{cuda: 12.1, torch: 2.4.1}]\n"
    matrix = load(text + "run: {volumes: data, ports: [22:22]}")
    assert matrix.cells == load(text).cells
    assert (matrix.run.volumes[0].source, matrix.run.ports[0].inside) == (tmp_path / "data", 22)
