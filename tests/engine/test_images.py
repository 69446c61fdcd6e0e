import io
import tarfile
import uuid

import pytest
from engines import import_small_image

from imgbuild.engine import images
from imgbuild.errors import BadInput, Failed


@pytest.fixture
def name():
    return f"imgbuild-test-{uuid.uuid4().hex[:12]}"


@pytest.fixture
def make(engine, name):
    made = []

    def make(tag, *changes):
        labels = [f"LABEL {name}={tag}"]
        made.append(images.find(engine, import_small_image(engine, f"{name}:{tag}", [*labels, *changes])))
        return made[-1]

    yield make
    for image in made:
        images.remove(engine, image)


def test_find_describes_an_image(engine, make, name):
    image = make("a")
    assert image.tags == (f"{name}:a",)
    assert image.labels == {name: "a"}
    assert image.platform == "linux/amd64"
    assert images.find(engine, image.id) == image
    assert images.find(engine, f"{name}:b") is None


def test_size_is_the_unpacked_size_and_the_key_is_the_same_on_every_engine(engine, name, tmp_path):
    entry = tarfile.TarInfo("zeros")
    entry.size = 5_000_000
    with tarfile.open(tmp_path / "zeros.tar", "w", format=tarfile.GNU_FORMAT) as archive:
        archive.addfile(entry, io.BytesIO(bytes(entry.size)))
    image = images.import_tar(engine, tmp_path / "zeros.tar", f"{name}:zeros", ["ENV PATH=/bin"])
    images.remove(engine, image)
    assert image.size_bytes == pytest.approx(5_000_000, rel=0.02)
    assert image.key == "aeb571a3a5d09aabc40c517eb3b005d2fcfc23664e74209fc6c9d4372dc023ee"


def test_key_follows_settings_and_not_labels(make):
    assert make("a").key == make("b").key != make("c", "ENV CC=clang").key


def test_key_survives_saving_and_loading(engine, make, name):
    before = make("a")
    saved = b"".join(engine.api.get_image(f"{name}:a"))
    images.remove(engine, before)
    list(engine.api.load_image(saved))
    after = images.find(engine, f"{name}:a")
    images.remove(engine, after)
    assert after.key == before.key


@pytest.mark.parametrize("reference", ["", "../containers", "Upper:case", "a b", "a:b:c", "a?b"])
def test_a_malformed_name_is_bad_input(engine, reference):
    with pytest.raises(BadInput, match="is not an image's name"):
        images.find(engine, reference)


def test_untag_removes_that_tag_alone(engine, make, name):
    image = make("a")
    images.tag(engine, image, f"{name}:b")
    images.tag(engine, image, f"localhost:5000/{name}")
    for reference in (f"{name}:a", f"{name}:a", image.id, image.id[7:19], f"localhost:5000/{name}"):
        images.untag(engine, reference)
    assert images.find(engine, image.id).tags == (f"{name}:b",)


def test_tag_moves_a_tag(engine, make, name):
    make("a")
    other = make("b")
    images.tag(engine, f"{name}:b", f"{name}:a")
    assert images.find(engine, f"{name}:a").id == other.id


def test_remove_takes_every_tag_and_spares_an_image_in_use(engine, make, name):
    image = make("a")
    images.tag(engine, image, f"{name}-too:b")
    container = engine.api.create_container(image.id, ["true"], network_disabled=True)
    with pytest.raises(Failed, match="uses it"):
        images.remove(engine, image)
    engine.api.remove_container(container)
    images.remove(engine, f"{name}:a")
    assert images.find(engine, f"{name}-too:b") is None


def test_labelled_lists_each_image_once(engine, make, name):
    first, second = make("a"), make("b")
    images.tag(engine, first, f"{name}:c")
    assert sorted(image.id for image in images.labelled(engine, name)) == sorted([first.id, second.id])
    assert [image.id for image in images.labelled(engine, f"{name}=b")] == [second.id]


def test_read_file_follows_links_in_an_image_that_cannot_run(engine, name, tmp_path):
    root = tmp_path / "root"
    (root / "etc").mkdir(parents=True)
    (root / "etc/data").write_bytes(b"\x00\xff\n")
    (root / "etc/empty").touch()
    for link, target in {"near": "data", "far": "/etc/near", "dangling": "nowhere"}.items():
        (root / "etc" / link).symlink_to(target)
    with tarfile.open(tmp_path / "root.tar", "w") as archive:
        archive.add(root / "etc", "etc")
    image = images.import_tar(engine, tmp_path / "root.tar", f"{name}:files")
    expected = {"data": b"\x00\xff\n", "near": b"\x00\xff\n", "far": b"\x00\xff\n", "empty": b""}
    expected |= dict.fromkeys(["dangling", "absent", "data/below", ""])
    assert {file: images.read_file(engine, image, f"/etc/{file}") for file in expected} == expected
    images.remove(engine, image)  # which a container left behind would prevent


def test_a_failed_import_does_not_pass_off_the_old_image(engine, make, name, tmp_path):
    old = make("a")
    (tmp_path / "junk.tar").write_bytes(b"not a tar file" * 100)
    with pytest.raises(Failed, match="importing"):
        images.import_tar(engine, tmp_path / "junk.tar", f"{name}:a")
    assert images.find(engine, f"{name}:a").id == old.id


def test_a_full_disk_is_named(make_own_engine):
    own = make_own_engine(disk_mb=3)
    assert own.engine.free_bytes() < 3 * 2**20
    with pytest.raises(Failed, match="disk is full"):
        import_small_image(own.engine, "full:disk")
    assert images.find(own.engine, "full:disk") is None
