import subprocess

import pytest
from indexes import make_wheel
from projects import dangling


def layer(lock, name):
    return {package.name: package.version for package in lock.layer(name)}


def test_what_only_a_compile_needs_stays_out_of_the_image(project, base, add, indexes):
    for name, version in (("cython", "0.29"), ("cython", "3.0"), ("rich", "13.0")):
        indexes.wheel(name, version)
    # A build system's wishes for torch and NumPy do not count.
    wishes = ["torch==1.13.1", "numpy<2", "oldest-supported-numpy", "cython"]
    first = project.extension("first", ["torch", "rich"], wishes)
    add(extensions=[first, project.extension("second", ["first"], ["cython<3"])])
    lock = project.lock()
    assert layer(lock, "packages") == {"rich": "13.0"}
    assert layer(lock, "build") == {"cython": "0.29"}
    assert {e.name: e.requires for e in lock.extensions} == {
        "first": ("cython", "rich"),
        "second": ("cython",),
    }
    assert set(base.packages) < set(lock.packages)
    context = project.plan().context
    assert not dangling(context)
    assert context.files["layers/requires-second/wheels.txt"].startswith(b"cython==0.29 --hash=sha256:")
    assert b"cython" not in context.files["layers/packages/wheels.txt"]


@pytest.mark.parametrize(
    ("requires", "distribution", "cause"),
    [
        (["torch==2.5.0"], None, "extension ops requires torch==2.5.0"),
        (["torch @ https://example.org/torch.whl"], None, "extension ops needs torch from a URL"),
        ([], "torch", "extension ops would replace the cell's torch"),
    ],
)
def test_an_extension_cannot_replace_torch(project, add, requires, distribution, cause):
    add(extensions=[project.extension("ops", requires, distribution=distribution)])
    result = project.run("lock")
    assert result.code == 2
    assert cause in result.err


def test_a_url_dependency_is_met_by_another_extension(project, add):
    ops = project.extension("ops", ["clip @ git+https://git.example.org/clip.git"])
    add(extensions=[ops, project.extension("clip")])
    assert [extension.name for extension in project.lock().extensions] == ["ops", "clip"]


def test_a_folder_is_locked_by_its_content(project, add):
    add(extensions=[project.extension("ops")])
    lock = project.lock()
    assert str(project.folder) not in lock.dumps()
    project.write("ops/kernel.cu", "// new")
    result = project.run("lock", "--check")
    assert result.code == 1
    assert "the content of ops changed" in result.err
    assert project.lock().extension("ops").pin != lock.extension("ops").pin


def test_an_archive_comes_from_pips_mirror_and_stays_pinned(project, add, indexes, monkeypatch):
    monkeypatch.delenv("IMGBUILD_PYPI_INDEX")
    project.setenv(PIP_INDEX_URL=indexes.env["IMGBUILD_PYPI_INDEX"])
    # Whatever passed pip's setting by would meet this proxy, and not a public index.
    project.setenv(https_proxy=indexes.url)
    archive = indexes.sdist("splat", "1.0", ["torch"])
    add(extensions=["splat"])
    first = project.lock().extension("splat")
    assert (first.version, first.pin) == ("1.0", indexes.sha256(archive))

    indexes.sdist("splat", "2.0")
    add(extensions=["splat"], packages=["numpy"])
    assert project.lock().extension("splat") == first
    add(extensions=["splat>1"])
    assert project.lock().extension("splat").version == "2.0"


def test_a_branch_stays_at_its_commit_until_an_upgrade(project, add):
    def commit():
        git = ["git", "-C", "ops", "-c", "user.name=a", "-c", "user.email=a@example.org"]
        for command in (["init", "-b", "main"], ["add", "."], ["commit", "--allow-empty", "-m", "change"]):
            subprocess.run([*git, *command], check=True, capture_output=True)
        return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()

    project.extension("ops")
    extensions = [{"git": (project.folder / "ops").as_uri(), "ref": "main"}]
    first = commit()
    add(extensions=extensions)
    assert project.lock().extension("ops").pin == first
    second = commit()
    add(extensions=extensions, packages=["numpy"])
    assert project.lock().extension("ops").pin == first
    assert project.lock("--upgrade").extension("ops").pin == second


def test_an_own_torch(project, add, indexes):
    indexes.wheel("einsum", "1.0")
    wheel = project.write(*make_wheel("torch", "2.4.0", ["einsum"]))
    keys = {"build_from": {"torch": f"./{wheel.name}"}, "extensions": [project.extension("ops", ["torch"])]}
    add(**keys)
    lock = project.lock()
    assert not {"torch", "torchvision", "torchaudio"} & {package.name for package in lock.packages}
    assert lock.extension("ops").requires == ("einsum",)

    add(**keys, packages=["torchvision"])
    result = project.run("lock")
    assert result.code == 2
    assert "compile it with `build_from:`" in result.err
