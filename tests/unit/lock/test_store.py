import json
from dataclasses import replace

import pytest
from projects import CHECKOUT

from imgbuild.lock.model import loads
from imgbuild.lock.store import lock_for, update
from imgbuild.matrix.select import select

SHIPPED = "cu121-torch241"
# Needs no index, and still changes the lock.
WITH_OPS = {"cuda": "12.1", "torch": "2.4.1", "extensions": ["./ops"]}


def for_a_build(cell_id):
    selection = select(cells=[cell_id])
    return lock_for(selection, selection.only(), lambda _: None)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("locks/*")}


def test_every_shipped_lock_is_fresh_and_as_imgbuild_writes_it(project, indexes):
    result = project.run("lock", "--check", "--json")
    assert result.code == 0, result.err
    paths = sorted((CHECKOUT / "locks").iterdir())
    assert sorted(row["lock"] for row in json.loads(result.out)) == sorted(map(str, paths))
    assert not indexes.requests
    for path in paths:
        assert loads(path.read_bytes(), path).dumps() == path.read_text()
        assert "://" not in path.read_text()


def test_check_is_offline_and_writes_nothing(project, add, indexes):
    before = contents(project.folder)
    indexes.requests.clear()
    add(env={"A": "1"}, apt=["bc"], archs=["8.6"], refresh=3, features=["gl"])
    assert project.run("lock", "--check").code == 0

    add(packages=["new"])
    stale = project.run("lock", "--check")
    assert stale.code == 1
    assert "cu121-torch240.json is stale: packages changed" in stale.err

    missing = project.run("lock", "--check", "--cell", "cu124-torch250")
    assert missing.code == 1
    assert "cu124-torch250.json is missing" in missing.err
    assert not indexes.requests
    assert contents(project.folder) == before


@pytest.mark.parametrize(("lost", "named"), [("torch", "torch==2.4.0"), ("python", "python")])
def test_a_lock_that_lost_a_line_is_stale(project, base, lost, named):
    damaged = replace(base, packages=tuple(package for package in base.packages if package.name != lost))
    project.write("locks/cu121-torch240.json", damaged.dumps())
    assert f"the requirement {named} changed" in project.run("lock", "--check").err
    assert project.lock() == base


def test_a_lock_that_breaks_a_companion_pin_is_stale(project):
    path = CHECKOUT / "locks/cu121-torch212.json"
    project.write(f"locks/{path.name}", path.read_text().replace('"version": "1.26.4"', '"version": "2.0.0"'))
    project.matrix({"cuda": "12.1", "torch": "2.1.2"})
    assert "the requirement numpy<2 changed" in project.run("lock", "--check").err


def test_locking_one_cell_changes_no_other(project, base):
    project.matrix({"cuda": "12.1", "torch": "2.4.0", "packages": ["stale"]}, WITH_OPS)
    project.extension("ops")
    project.lock("--cell", SHIPPED)
    assert contents(project.folder).keys() == {"cu121-torch240.json", f"{SHIPPED}.json"}
    assert contents(project.folder)["cu121-torch240.json"] == base.dumps().encode()


def test_a_cell_that_fails_does_not_stop_the_next(project, base):
    project.matrix({"cuda": "12.1", "torch": "2.4.0", "packages": ["absent"]}, {"cuda": "12.1", "torch": "2.4.1"})
    result = project.run("lock", "--json")
    assert result.code == 2
    assert [row["status"] for row in json.loads(result.out)] == ["failed", "written"]


def test_a_users_cell_starts_from_the_shipped_lock(project, indexes):
    shipped = loads((CHECKOUT / f"locks/{SHIPPED}.json").read_bytes(), "")
    project.matrix({"cuda": "12.1", "torch": "2.4.1"})
    assert for_a_build(SHIPPED) == shipped
    assert not contents(project.folder)

    project.matrix(WITH_OPS | {"name": "mine"})
    project.extension("ops")
    assert for_a_build("mine").packages == shipped.packages
    assert contents(project.folder).keys() == {"mine.json"}
    assert not indexes.requests


def test_with_no_matrix_locks_go_to_the_data_folder(project, base, indexes):
    checkout = project.use_checkout("installed")
    (checkout / "locks/cu121-torch240.json").write_text(base.dumps())
    before = contents(checkout)
    project.enter("empty")
    assert project.lock("--cell", "cu121-torch240") == base
    assert not contents(project.data)

    indexes.wheel("numpy", "2.2.0")
    upgraded = project.lock("--cell", "cu121-torch240", "--upgrade")
    assert for_a_build("cu121-torch240") == upgraded != base
    assert contents(project.data).keys() == {"cu121-torch240.json"}
    assert contents(checkout) == before
    assert not list(project.folder.iterdir())


def test_only_lock_overwrites_a_shipped_lock(project):
    checkout = project.use_checkout("project")
    before = contents(checkout)
    project.matrix(WITH_OPS)
    project.extension("ops")
    built = for_a_build(SHIPPED)
    assert contents(checkout) == before
    assert contents(project.data) == {f"{SHIPPED}.json": built.dumps().encode()}
    # The committed lock is still stale, whatever this machine has.
    assert project.run("lock", "--check").code == 1

    assert project.lock() == built
    assert contents(checkout) == before | contents(project.data)


def test_in_ci_a_stale_lock_is_an_error_and_a_missing_one_is_made(project, add):
    project.setenv(CI="true")
    before = contents(project.folder)
    add(extensions=[project.extension("ops")])
    result = project.run("render", "--out", "out")
    assert result.code == 1
    assert "is stale: extensions changed" in result.err
    assert contents(project.folder) == before
    assert project.lock().extension("ops")

    project.matrix(WITH_OPS)
    assert for_a_build(SHIPPED).extension("ops")


def test_only_upgrade_replaces_a_damaged_lock(project, base):
    path = project.write("locks/cu121-torch240.json", "<<<<<<< HEAD\n" + base.dumps())
    result = project.run("lock")
    assert result.code == 2
    assert f"{path}:1: the lock is not valid JSON" in result.err
    assert path.read_text().startswith("<<<<<<<")
    assert project.lock("--upgrade") == base


@pytest.mark.parametrize("flags", [[], ["--check"], ["--upgrade"]])
def test_nothing_replaces_a_lock_of_a_newer_format(project, base, flags):
    path = project.write("locks/cu121-torch240.json", '{"version": 99}')
    result = project.run("lock", *flags)
    assert result.code == 2
    assert "format 99" in result.err
    assert "upgrade imgbuild" in result.err
    assert path.read_text() == '{"version": 99}'


def test_locking_passes_on_a_sources_warnings(project, add, monkeypatch):
    monkeypatch.setattr("imgbuild.extensions.folder.LARGE", 1000)
    add(extensions=[project.extension("ops")])
    project.write("ops/table.cu", "0" * 1000)
    selection, said = select(), []
    update(selection, selection.only(), upgrade=False, notify=said.append)
    assert [line.partition(" and has")[0] for line in said] == ["warning: table.cu counts as source"]
