import os
import shutil
import subprocess

import pytest

from imgbuild.files import shipped
from imgbuild.project.tree import source_files

SETUP = """
from setuptools import setup, find_packages
# outputs/ holds the runs
setup(description="loads data fast", packages=find_packages(exclude=("data", "outputs")), sources=["csrc/k.cu"])
"""
BASE = {"setup.py": SETUP, "csrc/k.cu": "", "pkg/__init__.py": "", "README.md": ""}


def git(folder, *arguments):
    options = ["-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", "-C", folder, *options, *arguments], check=True, capture_output=True)


def commit(folder):
    for command in (["init"], ["add", "."], ["commit", "-m", "all"]):
        git(folder, *command)
    return folder


def empty(names):
    return dict.fromkeys(names.split(), "")


@pytest.fixture(params=["repository", "plain"])
def added(request, write):
    """Which of these files, written after the commit, are sources."""

    def added(files, ignore="", build=None, commands=""):
        folder = write(BASE | {".gitignore": "\n".join(ignore.split())} | (build or {}))
        if request.param == "repository":
            commit(folder)
        found = set(source_files(write(files), commands=commands))
        assert found >= BASE.keys()
        return found - BASE.keys() - (build or {}).keys()

    return added


def test_what_git_ignores_is_no_source(added):
    files = empty("notes.md scratch.py scratch.cu csrc/a.tmp pkg/a.pt outputs/run/k.cu csrc/runs/1/k.cu other/a.h")
    assert added(files | {"new.py": ""}, "notes.md scratch.* *.tmp *.pt outputs/ runs/ other/") == {"new.py"}


def test_data_and_logs_are_no_sources_even_unignored(added):
    files = empty("model.pt a.log nohup.out pkg/b.log data/a/1.txt checkpoints/best logs/x.json img/a.JPG .env")
    files |= empty(".env~ .env-prod .env_local")
    assert added(files | empty("data/prepare.py csrc/data/table.inc")) == {"data/prepare.py", "csrc/data/table.inc"}


def test_a_crowd_of_files_and_a_vast_one_are_data(write):
    folder = write(BASE | {f"corpus/{n % 7}/{n}.txt": "" for n in range(5001)} | empty("blob pkg/last.ckpt"))
    for name in ("blob", "pkg/last.ckpt"):
        os.truncate(folder / name, 20 << 30)
    assert set(source_files(folder)) == BASE.keys()


def test_imgbuilds_own_output_is_no_source(added):
    report = (shipped() / "builder/imgbuild/publish/page/page.html.j2").read_text()
    files = empty("Matrix.YML out/cell/layers/k.cu bake/docker-bake.json wheels/.imgbuild wheels/a.whl docs/index.html")
    files |= {"out/cell/Dockerfile": "# Rendered by imgbuild.\n", "site/index.html": report, "docker/Dockerfile": ""}
    assert added(files | {"gpu.yaml": "cells:\n- {cuda: 12.1}\n"}) == {"docker/Dockerfile", "docs/index.html"}


@pytest.mark.parametrize(
    ("build", "ignore", "needed", "others"),
    [
        ({"csrc/k.cu": '#include "gen/a.h"'}, "gen/", "gen/a.h", ""),
        ({"csrc/k.cu": '#include "../config.h"'}, "*.h", "config.h", "other.h"),
        ({"setup.py": "os.listdir('csrc')"}, "gen*", "csrc/gen_1.cu csrc/gen/2.cu", "gen.txt"),
        ({"setup.py": "f'kernel_{n}.cu'"}, "kernel_*", "kernel_1.cu", "kernel_1.txt"),
        (
            {"setup.py": "join(here, 'third_party', 'eigen')"},
            "third_party/",
            "third_party/eigen/Dense third_party/eigen/src/a.h",
            "third_party/eigen/a.png third_party/eigen/.env",
        ),
        ({"CMakeLists.txt": "add_subdirectory(deps/a)"}, "deps", "deps/a/CMakeLists.txt deps/a/a.c deps/a/VERSION", ""),
        ({}, "*version.py *_pb2.py", "pkg/_version.py pkg/a_pb2.py", "version.py"),
        ({"setup.py": "from version import v"}, "version.py", "version.py", ""),
        ({"setup.py": "libraries=['sdk']"}, "*.so*", "libsdk.so libsdk.so.1", "libother.so"),
        ({"setup.py": "['-L./lib', '-lsdk']"}, "lib/", "lib/libsdk.a", ""),
        ({"setup.py": "open('VERSION'), open('data/a.bin')"}, "VERSION data", "VERSION data/a.bin", "data/b.bin"),
        ({"setup.py": "run('make')", "Makefile": "a: table.csv"}, "*.csv", "table.csv", "b.csv"),
        ({"Makefile": "train: model.pt"}, "", "", "model.pt"),
        ({}, "", "pkg/data/vocab.json pkg/lut.npy", "lut.npy"),
        ({"setup.py": "package_data={'pkg': ['data/*']}"}, "data/", "pkg/data/a.pt", "data/a.pt"),
        ({"setup.cfg": "[options.package_data]\n* = *.npy"}, "*.npy", "pkg/lut.npy", "lut.npy"),
        ({"MANIFEST.in": "graft assets\nprune data"}, "", "assets/a.png", "data/a.png"),
        ({"setup.py": "copytree('assets', out)"}, "assets", "assets/a/b.png", ""),
        ({"setup.py": "name='cat', version='1'"}, "", "", "img/1/a.png img/cat/a.png"),
        ({}, "MANIFEST.in", "MANIFEST.in", ""),
        ({"setup.py": "f.endswith('.cu') for f in os.listdir(here)"}, "gen*", "gen_1.cu", "gen.txt"),
        ({}, "", "csrc/data/k.cu.j2 csrc/log/Logger rust/src/data/mod.rs proto/data/a.proto", "csrc/data/a.pt"),
    ],
)
def test_what_the_build_reads_reaches_it(added, build, ignore, needed, others):
    assert added(empty(f"{needed} {others}"), ignore, build) == set(needed.split())


def test_a_module_that_is_only_read_for_its_version_mentions_nothing(added):
    build = {
        "setup.py": "open(os.path.join(here, 'pkg', '__init__.py')).read()",
        "pkg/__init__.py": "from pkg.train import main",
        "pkg/train.py": "def main(resume='checkpoints/last.pt'): pass",
    }
    assert added(empty("checkpoints/last.pt"), "checkpoints/", build) == set()


def test_a_rendered_folder_is_no_source_whatever_became_of_its_dockerfile(added):
    assert added(empty("out/cell.kept-1/.rendered out/cell.kept-1/Dockerfile out/cell.kept-1/host/env")) == set()


def test_cargos_output_is_no_vendored_library(added):
    build = {"pyproject.toml": "target = 'pkg.core'"}
    assert added(empty("target/CACHEDIR.TAG target/release/libcore.so"), "target", build) == set()


def test_a_rescued_file_may_mention_another(added):
    files = {"a.h": '#include "b.h"', "b.h": "", "c.h": "", "gen.sh": "cat seed.txt", "seed.txt": ""}
    found = added(files, "*.h *.sh *.txt", {"csrc/k.cu": '#include "a.h"'}, "sh ./gen.sh")
    assert found == files.keys() - {"c.h"}


def test_an_ignored_credential_stays_whatever_mentions_it(added):
    secrets = ".env prod.env pkg/secrets.py pkg/key.pem pkg/credentials.json pkg/hf_token.txt pkg/.netrc"
    build = {"setup.py": "open('.env'), open('prod.env'), {'pkg': ['*']}"}
    files = empty(f"{secrets} pkg/token.h pkg/tokenizer.json")
    assert added(files, " ".join(files), build) == {"pkg/token.h", "pkg/tokenizer.json"}


def test_a_tracked_file_counts_though_a_pattern_matches_it(write):
    folder = commit(write(BASE | {"notes.txt": ""}))
    write({".git/info/exclude": "*.txt", "mine.txt": ""})
    assert set(source_files(folder)) == {*BASE, "notes.txt"}


def test_a_submodule_counts_under_its_own_rules(write, tmp_path):
    library = commit(write({"a.h": "", "NOTICE": "", ".gitignore": "*.tmp"}, "library"))
    folder = commit(write(BASE))
    git(folder, "submodule", "add", str(library), "glm")
    write({"glm/a.tmp": ""})
    copy = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns(".git"))
    assert set(source_files(folder)) == set(source_files(copy)) == {*BASE, ".gitmodules", "glm/a.h", "glm/NOTICE"}


@pytest.mark.parametrize("prepare", [commit, lambda folder: folder], ids=["repository", "plain"])
def test_a_folder_follows_its_projects_rules_unless_they_ignore_all_of_it(write, prepare):
    files = empty("matrix.yaml ops/setup.py ops/a.tmp cloned/setup.py cloned/NOTICE")
    folder = prepare(write(files | {".gitignore": "*.tmp\ncloned"}))
    assert source_files(folder / "ops") == ("setup.py",)
    assert source_files(folder / "cloned") == ("NOTICE", "setup.py")


def test_a_repositorys_config_runs_nothing(write, tmp_path):
    folder = commit(write(BASE))
    git(folder, "config", "core.fsmonitor", f"touch {tmp_path}/ran #")
    assert set(source_files(folder)) == BASE.keys()
    assert not (tmp_path / "ran").exists()
    git(folder, "ls-files", "--others")
    assert (tmp_path / "ran").exists()


def test_a_host_with_no_git(write, monkeypatch):
    monkeypatch.setenv("PATH", "/nonexistent")
    assert set(source_files(write(BASE | empty(".env model.pt")))) == BASE.keys()
