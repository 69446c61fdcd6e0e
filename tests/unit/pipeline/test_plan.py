import pytest
from projects import rendered

from imgbuild.errors import BadInput

ID = "cu121-torch241"
TORCH = {"cuda": "12.1", "torch": "2.4.1"}


@pytest.mark.parametrize(
    "change",
    [{"base": "debian:12"}, {"refresh": 1}, {"archs": ["8.6"]}, {"apt": ["bc"]}, {"env": {"A": "1"}}],
    ids=str,
)
def test_the_input_hash_changes_with_the_cell(project, change):
    plain = project.plan(ID)
    project.matrix(TORCH | change)
    changed = project.plan(ID)
    assert changed.lock == plain.lock
    assert changed.inputs != plain.inputs
    assert changed.input_tag != plain.input_tag


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("dockerfiles/steps/run-env.j2", True),
        ("dockerfiles/scripts/install-wheels", True),
        ("dockerfiles/tools/linux-64.txt", True),
        ("dockerfiles/scripts/nvcc-debian", False),
    ],
)
def test_the_input_hash_changes_with_the_templates_and_scripts_that_the_cell_uses(project, file, counts):
    before = project.plan(ID).inputs
    path = project.use_checkout("copy") / file
    path.write_text(path.read_text() + "# more\n")
    assert (project.plan(ID).inputs != before) is counts


def test_the_input_hash_changes_with_the_lock(project):
    before = project.plan(ID)
    project.matrix(TORCH)
    project.write(f"locks/{ID}.json", before.lock.dumps().replace("\n", "\r\n"))
    assert project.plan(ID).inputs == before.inputs
    project.write(f"locks/{ID}.json", before.lock.dumps().replace(before.lock.packages[0].sha256, "0" * 64))
    assert project.plan(ID).inputs != before.inputs


def test_the_input_hash_is_the_same_on_another_host(project):
    project.matrix(TORCH | {"extensions": [project.extension("ops")]})
    before = project.plan()

    project.use_checkout("another checkout")
    project.enter("another project")
    project.matrix(TORCH | {"extensions": [project.extension("ops")]}, repository="registry.example.org/team/gpu")
    mirrors = {name: f"{url}/other" for name, url in project.indexes.env.items()}
    project.setenv(**mirrors, IMGBUILD_DEBIAN_MIRROR=project.indexes.url, https_proxy=project.indexes.url)
    project.setenv(IMGBUILD_CA_BUNDLE=project.write("ca.pem", "certificates"), IMGBUILD_PULL="missing")
    after = project.plan()
    assert rendered(after) == rendered(before)
    assert after.inputs == before.inputs
    assert after.image == f"registry.example.org/team/gpu:{ID}"


def test_tags(project):
    planned = project.plan(ID)
    assert planned.moving_tags == ("cuda12.1-cudnn9-torch2.4.1-gcc11-py3.12", ID)
    assert planned.input_tag == f"{ID}-{planned.inputs[:16]}"
    assert f'org.imgbuild.inputs="{planned.inputs}"'.encode() in rendered(planned)["Dockerfile"]
    project.matrix(TORCH | {"name": "mine"})
    assert project.plan().moving_tags == ("mine",)


def test_an_impossible_cell_is_refused_before_any_download(project):
    with pytest.raises(BadInput, match="gcc"):
        project.plan(f"{ID}-gcc13")
    assert not project.indexes.requests
