import base64
import hashlib
import io
import os
import ssl
import subprocess
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler

import pytest
import requests

from imgbuild import files
from imgbuild.cell import Extension
from imgbuild.errors import BadInput, Failed, Unavailable
from imgbuild.extensions.fetch import SourcePin, fetch
from imgbuild.extensions.metadata import declared
from imgbuild.settings import Settings


def tar(members):
    """A member's content is text, or a dictionary of TarInfo's fields."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in members.items():
            info, data = tarfile.TarInfo(name), content.encode() if isinstance(content, str) else b""
            for field, value in content.items() if isinstance(content, dict) else [("size", len(data))]:
                setattr(info, field, value)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def link(target, kind=tarfile.SYMTYPE):
    return {"type": kind, "linkname": target}


class Index:
    def __init__(self):
        self.files, self.links, self.requests = {}, [], []
        self.login = self.status = None

    def add(self, version, data=None, suffix=".tar.gz", attributes="", listed_hash=True):
        name = f"my_ops-{version}{suffix}"
        data = self.files[name] = data or tar({f"my_ops-{version}/setup.py": f"# {version}"})
        digest = hashlib.sha256(data).hexdigest()
        fragment = f"#sha256={digest}" if listed_hash else ""
        self.links.append(f'<a href="/files/{name}{fragment}" {attributes}>{name}</a>')
        return SourcePin(digest, version)

    def handler(index):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                index.requests.append(self.path)
                pages = {f"/files/{name}": data for name, data in index.files.items()}
                body = (pages | {"/simple/my-ops/": "".join(index.links).encode()}).get(self.path)
                refused = index.login and self.headers["Authorization"] != f"Basic {index.login}"
                self.send_response(index.status or (401 if refused else 404 if body is None else 200))
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write(body or b"")

        return Handler

    def fetch(self, requirement="My.Ops", locked=None, python=None):
        return fetch(
            Extension("ops", "pypi", requirement), Settings(pypi_index=self.url, stall_seconds=1), locked, python
        )


@pytest.fixture
def index(serve):
    index = Index()
    index.url = f"http://{serve(index.handler())}/simple"
    return index


@pytest.mark.parametrize(
    ("requirement", "python", "version"),
    [
        ("My.Ops", None, "1.11"),
        ("my-ops", "3.8", "1.10"),
        ("my-ops<1.10", None, "1.9"),
        ("my-ops[dev]>=2.0rc1", None, "2.0rc1"),
    ],
)
def test_takes_the_newest_source_archive_that_fits(index, requirement, python, version):
    pins = {v: index.add(v) for v in ("1.10", "1.9", "2.0rc1")}
    pins["1.11"] = index.add("1.11", attributes='data-requires-python="&gt;=3.9"')
    index.add("1.12", attributes='data-yanked=""')
    index.add("1.13", suffix="-py3-none-any.whl")
    fetched = index.fetch(requirement, python=python)
    assert (fetched.pin, fetched.files) == (pins[version], ("setup.py",))
    assert (fetched.root / "setup.py").read_text() == f"# {version}"


@pytest.mark.parametrize(
    ("requirement", "said"),
    [
        ("my-ops==2", "only as wheels(?s:.*)`packages:`"),
        ("my-ops==3", "was yanked"),
        ("my-ops==4", "no release fits(?s:.*)1.0"),
        ("other", "404"),
        ("my ops", "not a requirement"),
        ("my-ops @ https://example.org/a.zip", "names a URL"),
    ],
)
def test_says_why_nothing_fits(index, requirement, said):
    index.add("1.0")
    index.add("2.0", suffix="-py3-none-any.whl")
    index.add("3.0", attributes='data-yanked="broken"')
    with pytest.raises(BadInput, match=said):
        index.fetch(requirement)


@pytest.mark.parametrize("listed_hash", [True, False])
def test_a_lock_holds_even_when_yanked_and_is_then_offline(index, listed_hash):
    pin = index.add("1.0", attributes='data-yanked=""', listed_hash=listed_hash)
    index.add("2.0")
    first = index.fetch(locked=pin)
    index.requests.clear()
    assert first.pin == pin
    assert index.fetch(locked=pin) == first
    assert index.requests == []


@pytest.mark.parametrize("witness", ["lock", "index"])
def test_a_replaced_archive_fails_and_is_not_cached(index, witness):
    pin = index.add("1.0")
    index.files["my_ops-1.0.tar.gz"] = tar({"my_ops-1.0/setup.py": "other"})
    with pytest.raises(Failed, match=f"the {witness} names(?s:.*){pin.pin}"):
        index.fetch(locked=pin if witness == "lock" else None)
    assert list(files.cache_dir().glob("*/*")) == []


def test_a_pin_is_never_taken_as_a_path(index):
    with pytest.raises(BadInput, match="neither a commit nor a sha256"):
        index.fetch(locked=SourcePin("..", "1.0"))


def test_several_at_once_share_one_whole_tree(index):
    index.add("1.0", tar({f"top/{n}.cu": "x" for n in range(50)} | {"top/setup.py": ""}))
    with ThreadPoolExecutor(4) as pool:
        (fetched,) = set(pool.map(lambda _: index.fetch(), range(4)))
    assert len(fetched.files) == 51
    assert list(files.cache_dir().glob("*/*")) == [fetched.root]


def test_keeps_links_and_the_executable_bit(index):
    members = {"./top/setup.py": "text", "./top/run": {"mode": 0o4700}, "./top/a/soft": link("../setup.py")}
    index.add("1.0", tar(members | {"./top/hard": link("./top/setup.py", tarfile.LNKTYPE)}))
    fetched = index.fetch()
    assert fetched.files == ("a/soft", "hard", "run", "setup.py")
    assert os.readlink(fetched.root / "a/soft") == "../setup.py"
    assert (fetched.root / "hard").read_text() == "text"
    assert (fetched.root / "run").stat().st_mode & 0o7777 == 0o755


def test_unpacks_a_zip_with_no_top_folder(index):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("setup.py", "")
        archive.writestr("src/a.cu", "")
    index.add("1.0", buffer.getvalue(), ".zip")
    assert index.fetch().files == ("setup.py", "src/a.cu")


@pytest.mark.parametrize(
    "data",
    [
        tar({"top/../../escaped": "x"}),
        tar({"top/setup.py": "", "top/up": link("..")}),
        tar({"top/out": link("../.."), "top/out/escaped": "x"}),
        tar({"top/setup.py": "x" * 9000})[:60],
        b"<html>moved</html>",
    ],
    ids=["parent", "link", "through a link", "cut short", "not an archive"],
)
def test_refuses_an_unsafe_or_damaged_archive(index, data):
    index.add("1.0", data)
    with pytest.raises(BadInput, match=r"my_ops-1\.0\.tar\.gz is (unsafe|not a readable)"):
        index.fetch()
    assert list(files.cache_dir().glob("*/*")) == []


def test_a_published_archive_is_believed_over_its_setup_py(index):
    egg = "numpy\n\n[:python_version < '3.9']\nzipp\n\n[test]\npytest\n"
    setup = "setup(install_requires=['other'], setup_requires=['ninja'])"
    index.add(
        "1.0",
        tar({"t/setup.py": setup, "t/PKG-INFO": "Name: my_ops\n", "t/src/a.egg-info/requires.txt": egg}),
    )
    found = declared(index.fetch(), Extension("ops", "pypi", "my-ops"))
    assert (found.name, found.build_requires) == ("my_ops", ("ninja",))
    assert found.requires == ("numpy", "zipp ; python_version < '3.9'")


def test_credentials_are_used_and_never_shown(index):
    pin = index.add("1.0")
    index.login, plain = base64.b64encode(b"me:s3@cret").decode(), index.url
    index.url = plain.replace("//", "//me:s3%40cret@")
    assert index.fetch().pin == pin
    index.url = plain.replace("//", "//me:hunter2@")
    with pytest.raises(Unavailable, match="401") as raised:
        index.fetch()
    assert "hunter2" not in str(raised.value)


def test_a_login_page_is_called_one(index):
    index.links = ['<form action="/session"><input type="password"></form><a href="/help">Help</a>']
    with pytest.raises(Unavailable, match="answered with a login page"):
        index.fetch()


def test_a_page_of_files_may_speak_of_logging_in(index):
    index.add("2.0", attributes='data-yanked="cannot log in"')
    pin = index.add("1.0")
    assert index.fetch().pin == pin


def test_a_failing_index_is_unavailable(index):
    index.status = 500
    with pytest.raises(Unavailable, match="500"):
        index.fetch()


@pytest.mark.parametrize("silent", [False, True])
def test_a_dead_index_is_unavailable(index, dead_port, silent):
    if silent:
        dead_port.listen()
    index.url = f"http://me:hunter2@127.0.0.1:{dead_port.getsockname()[1]}/simple"
    with pytest.raises(Unavailable, match="timed out" if silent else "refused") as raised:
        index.fetch()
    assert "hunter2" not in str(raised.value)


def test_the_ca_bundle_setting_wins_over_the_environment(serve, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=index"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", requests.utils.DEFAULT_CA_BUNDLE_PATH)
    index = Index()
    pin, index.url = index.add("1.0"), f"https://{serve(index.handler(), tls)}/simple"
    with pytest.raises(Unavailable, match="certificate"):
        index.fetch()
    settings = Settings(pypi_index=index.url, ca_bundle=str(certificate))
    assert fetch(Extension("ops", "pypi", "my-ops"), settings).pin == pin
