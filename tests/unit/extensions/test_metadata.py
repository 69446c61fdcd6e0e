import pytest

from imgbuild.cell import Extension
from imgbuild.errors import BadInput
from imgbuild.extensions.fetch import fetch
from imgbuild.extensions.metadata import Declared, declared
from imgbuild.project.load import read_project
from imgbuild.settings import Settings

REQUIREMENTS = {
    "requirements.txt": "# run\n--pre\ntorch>=2 \\\n  --hash=sha256:00\n-e .\n-r requirements/base.txt\n",
    "requirements/base.txt": "numpy  # arrays\r\n-r ../requirements.txt\r\n".encode("utf-16"),
    "requirements/test.txt": "pytest\n",
}
BOTH = ("torch>=2", "numpy")


@pytest.fixture
def read(write):
    def read(files):
        extension = Extension("ops", "path", str(write({"setup.py": ""} | REQUIREMENTS | files)))
        return declared(fetch(extension, Settings()), extension)

    return read


@pytest.mark.parametrize(
    "script",
    [
        "setup(install_requires=['torch>=2', 'numpy'], extras_require={'test': ['pytest']})",
        "A: list = ['torch' + '>=2']\nB = ('numpy',)\nsetuptools.setup(install_requires=A + list(B))",
        "V = '2'\nR = [f'torch>={V}']\nR.append('numpy')\nsetup(install_requires=[*R, unknown()])",
        "R = []\nR += ['torch>=2']\nR.extend(['numpy'])\nsetup(install_requires=R)\nR = ['late']",
        "setup(install_requires='''\n  torch>=2  # new\n  numpy\n''')",
        "setup(install_requires='torch>=2 numpy'.split())",
        "K = dict(name='a')\nK['install_requires'] = ['torch>=2', 'numpy']\nsetup(**K)",
        "K = {}\nK.update(install_requires=['torch>=2', 'numpy'])\nsetup(**K)",
        "def main():\n  setup(install_requires=R)\nR = ['torch>=2', 'numpy']\nif __name__ == '__main__':\n  main()",
        "R = ['torch>=2']\nif sys.platform == 'win32':\n  R += ['pywin32']\nelse:\n  R += ['numpy']\n"
        "if os.getenv('DEV'):\n  R.append('pytest')\nsetup(install_requires=R)",
        "with open('requirements.txt') as f:\n  R = f.read().splitlines()\nsetup(install_requires=R)",
        "setup(install_requires=[x.strip() for x in open(os.path.join(HERE, 'requirements.txt')) if x])",
        "P = Path(__file__).parent / 'requirements.txt'\nsetup(install_requires=P.read_text().split('\\n'))",
        "setup(install_requires=open(HERE + '/requirements.txt').readlines())",
        "setup(install_requires=['torch>=2'] + parse(HERE / 'requirements' / 'base.txt')[:1])",
        "def read(name='requirements.txt'):\n  found = []\n"
        "  for line in open(name):\n    found.append(line)\n"
        "  return found\nsetup(tests_require=read('requirements/test.txt'), install_requires=read())",
        "def loop():\n  return loop()\nsetup(install_requires=['torch>=2', 'numpy'] + loop())",
    ],
)
def test_setup_py(read, script):
    assert read({"setup.py": script}).requires == BOTH


def test_setup_py_gives_places_and_is_never_run(write):
    script = "open(__file__ + '.ran', 'w')\nNAME = 'ops'\nsetup(name=NAME,\n python_requires='>=3.8',\n"
    folder = write(REQUIREMENTS | {"setup.py": script + " install_requires=list(open('requirements.txt')))"})
    found = read_project(folder / "setup.py").written
    assert found.name == "ops"
    assert [(item.name, str(item.place)) for item in found.dependencies if not item.path] == [
        ("python", "setup.py:4"),
        ("torch", "requirements.txt:3"),
        ("numpy", "requirements/base.txt:1"),
    ]
    assert not (folder / "setup.py.ran").exists()


@pytest.mark.parametrize(
    "script",
    [
        "setup(name='a' if GPU else 'b', install_requires=['torch==' + torch.__version__])",
        "if GPU:\n  N = 'a'\nelse:\n  N = 'b'\nsetup(name=N)",
        "if GPU:\n  R = ['cupy']\nelse:\n  R = computed()\nsetup(install_requires=R)",
        "setup(name=f'ops-{SUFFIX}', install_requires=['cupy'] if GPU else None)",
        "if A:\n  N = 'a'\nelse:\n  N = 'b'\nif B:\n  N = 'c'\nsetup(name=N)",
    ],
)
def test_what_only_running_would_tell_is_not_guessed(read, script):
    assert read({"setup.py": script}) == Declared()


def test_an_invalid_name_is_not_passed_on(read):
    found = read({"setup.cfg": "[metadata]\nname = ops  # mine"})
    assert found == Declared(warnings=("it calls itself 'ops  # mine', which is not a valid package name",))


def test_a_setup_py_of_another_python_is_a_warning(read):
    (warning,) = read({"setup.py": "\nprint 'two'"}).warnings
    assert "setup.py:2: cannot be read as Python" in warning


@pytest.mark.parametrize(
    "files",
    [
        {
            "pyproject.toml": "\ufeff[build-system]\nrequires = ['ninja']\n"
            "[project]\nname = 'ops'\ndependencies = ['torch>=2', 'numpy']\n"
            "optional-dependencies.test = ['pytest']"
        },
        {
            "pyproject.toml": "[project]\nname = 'ops'\n[tool.setuptools.dynamic]\n"
            "dependencies = {file = 'requirements.txt'}",
            "setup.py": "setup(setup_requires=['ninja'])",
        },
        {
            "setup.cfg": "[metadata]\nname = ops\n[options]\nsetup_requires = ninja\n"
            "install_requires =\n torch>=2\n numpy"
        },
        {"setup.cfg": "[metadata]\nname=ops\n[options]\nsetup_requires=ninja\ninstall_requires=file: requirements.txt"},
        {"setup.cfg": "[metadata]\nname=ops\n[options]\nsetup-requires=ninja\ninstall-requires=torch>=2; numpy"},
        {
            "setup.cfg": "[metadata]\nname = ops",
            "pyproject.toml": "project.dependencies = ['torch>=2']",
            "setup.py": "setup(setup_requires=['ninja'], install_requires=['torch<2', 'numpy'])",
        },
        {
            "setup.py": "setup(name='ops', setup_requires=['ninja'], install_requires=['torch>=2', 'numpy'])",
            "ops.egg-info/requires.txt": "stale",
            "PKG-INFO": "Name: stale\nRequires-Dist: stale\n",
        },
    ],
)
def test_each_format(read, files):
    assert read(files) == Declared("ops", ("ninja",), BOTH)


def test_broken_toml_is_an_error(read):
    with pytest.raises(BadInput, match=r"extension ops: pyproject\.toml:2: not valid TOML"):
        read({"pyproject.toml": "\n[project\n"})


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("pyproject.toml", "build-system.requires = ['torch>>2']", "'torch>>2' is not a requirement"),
        ("setup.cfg", "name = ops", "not a valid configuration file"),
        ("setup.py", "setup(install_requires=['git+https://me:pw@example.org/lab/CLIP.git'])", "clip comes from a URL"),
        ("pyproject.toml", "tool.poetry.dependencies.clip.git = 'https://example.org/c'", "clip comes from a URL"),
    ],
)
def test_what_is_left_out_is_a_warning_with_its_place(read, name, text, said):
    found = read({name: text})
    (warning,) = found.warnings
    assert warning.startswith(f"{name}:1: {said}")
    assert found.requires == found.build_requires == ()


def test_a_bare_url_in_a_file_that_setup_py_reads_is_a_warning(read):
    script = "setup(install_requires=open('requirements.txt').readlines())"
    found = read({"setup.py": script, "requirements.txt": "einops\ngit+https://example.org/lab/CLIP.git"})
    assert found.requires == ("einops",)
    assert found.warnings[0].startswith("requirements.txt:2: clip comes from a URL")


def test_requirements_are_passed_on_as_written_or_corrected(read):
    standard = ["torch==2.1.0+cu118", "clip @ git+https://example.org/clip", "zipp; python_version < '3.9'"]
    found = read({"setup.py": f"setup(install_requires={[*standard, 'numpy>=1.8.*']})"})
    assert found == Declared(requires=(*standard, "numpy>=1.8"))


def test_poetry(read):
    lines = [
        "python = '^3.9'",
        "einops = '*'",
        "torch = '^1.13 || ^2.1'",
        "ray = {version = '~2.9', extras = ['tune']}",
    ]
    found = read({"pyproject.toml": "\n".join(["[tool.poetry.dependencies]", *lines, "a = {optional = true}"])})
    assert found == Declared(requires=("einops", "torch>=1.13,<3", "ray[tune]>=2.9,<2.10"))
