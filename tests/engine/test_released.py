"""An image that the first release pushed, in a real registry. See tests/released."""

import json
import shutil

import pytest
from engines import imgbuild
from published import CELL
from released import FOLDER, kept, lost

from imgbuild.engine import images
from imgbuild.publish.registry import Manifest, Registry
from imgbuild.smoke import probe, store

pytest_plugins = ["registries", "published"]

TAGS = kept("registry/tags.json")
ANSWERS = kept("engine.json")


@pytest.fixture
def repository(engine, registry):
    """A repository that holds, byte for byte, what the release pushed."""
    name = registry.new_repository()
    remote = Registry(name, push=True)
    for blob in (FOLDER / "registry").glob("?" * 64):
        remote.put_blob(blob.read_bytes())
    for tag, entry in TAGS.items():
        content = (FOLDER / "registry" / entry["digest"].removeprefix("sha256:")).read_bytes()
        remote.put_manifest(tag, Manifest(entry["mediaType"], content))
    assert registry.tags(name) == {tag: entry["digest"] for tag, entry in TAGS.items()}
    yield name
    if image := images.find(engine, f"{name}:{CELL}"):
        images.remove(engine, image)


@pytest.fixture
def run(repository, tmp_path):
    """Runs a command on the release's lock. The inputs are not the image's, whatever today's templates are."""
    shutil.copytree(FOLDER / "project/locks", tmp_path / "locks")
    (tmp_path / "matrix.yaml").write_text("version: 1\ncells: [{cuda: 12.1, torch: 2.4.1, refresh: 1}]\n")

    def run(*words, expect=0):
        done = imgbuild(*words, "--repository", repository, cwd=tmp_path)
        assert done.returncode == expect, done.stderr
        return done

    return run


def test_it_is_pulled_and_tested(run, engine, repository):
    [pulled] = json.loads(run("pull", "--json").stdout)
    assert lost(ANSWERS["pull"], [pulled]) == []
    assert (pulled["digest"], pulled["tags"]) == (TAGS[CELL]["digest"], [CELL])
    assert (pulled["passed"], pulled["sbom"]) == (True, True)
    assert "matches the local lock, but was built from other templates" in pulled["warnings"][0]
    image = images.find(engine, f"{repository}:{CELL}")
    assert dict(image.labels) == kept("labels.json")

    [tested] = json.loads(run("test", "--gpu", "skip", "--json").stdout)
    assert lost(ANSWERS["test"], [tested]) == []
    assert (tested["passed"], tested["current"]) == (True, False)
    assert [report.probe for report in store.reports(image.key)] == [kept("report.json")["probe"], probe.version()]
    [row] = json.loads(run("report", "--json").stdout)
    assert (row["passed"], row["current"], row["probe_current"]) == (True, False, True)


def test_it_is_shown_in_the_report(run, tmp_path):
    [row] = json.loads(run("report", "--json", "--out", "site").stdout)
    released = kept("report.json")
    assert lost(ANSWERS["report"], [row]) == []
    assert (row["digest"], row["date"]) == (TAGS[CELL]["digest"], released["date"])
    assert (row["passed"], row["current"], row["probe_current"]) == (True, False, released["probe"] == probe.version())
    assert f"| 27 passed, 5 skipped | no | {released['date'][:10]} | changed |" in run("report", "--markdown").stdout
    page = (tmp_path / "site/index.html").read_text("utf-8")
    assert [text for text in (row["digest"], released["date"][:10], "inputs changed") if text not in page] == []


def test_its_evidence_promotes_no_other_inputs(run, registry, repository):
    assert "has no candidate" in run("promote", expect=3).stderr
    assert registry.tags(repository)[CELL] == TAGS[CELL]["digest"]


def test_todays_image_takes_its_tags_and_leaves_it_in_place(project, registry, repository):
    project.repository = repository
    project.build()
    for command, *flags in (["build", "--no-test"], ["push"], ["promote"]):
        assert lost(ANSWERS[command], project.json(command, *flags)) == []
    tags = registry.tags(repository)
    moved = {tag for tag, entry in TAGS.items() if tags[tag] != entry["digest"]}
    assert moved == set(kept("tags.json")[CELL][1:])


def test_the_commands_on_an_engine_answer_as_they_did(own_engine, tmp_path):
    for words in (["engine", "status"], ["prune", "--dry-run"], ["doctor"]):
        done = imgbuild(*words, "--json", cwd=tmp_path)
        assert lost(ANSWERS[words[0]], json.loads(done.stdout)) == [], done.stderr
