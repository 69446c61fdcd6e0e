"""What a file is, going by its path. Each pattern is searched for in a path relative to the project."""

import re

DEBRIS_FOLDER = re.compile(
    r"(^|/)(\.(git|hg|svn|bzr|jj|eggs|tox|nox|hypothesis|ipynb_checkpoints|(mypy|ruff|pytest)_cache)"
    r"|__pycache__|CMakeFiles|[^/]*\.egg-info)$"
)
# A lib*.so with no Python tag may be a vendored library that the extension links, so it stays.
DEBRIS_FILE = re.compile(
    r"(^|/)(\.git|\.DS_Store|\.ninja_(log|deps)|CMakeCache\.txt|(?!lib)[^/]*\.so)$"
    r"|\.(o|o\.d|pyc|pyo|pyd|whl|(cpython-[\w-]+|abi3)\.so)$"
)
NEVER_SENT = re.compile(
    r"(^|/)(\.(env([._~-][^/]*|rc)?|netrc|pypirc|git-credentials|gitignore|ssh|aws|imgbuild|rendering-[^/]*)"
    r"|id_(rsa|ecdsa|ed25519)|docker-bake\.json|lightning_logs|mlruns)$"
)
SECRET = re.compile(
    r"(^|[/._-])(secrets?|credentials?|token|passwords?|api_?keys?|service.account|local_settings)([/._-]|$)"
    r"|\.(env|pem|key|p12|pfx|npmrc)$",
    re.I,
)

NATIVE = re.compile(
    r"\.([ch](c|h|pp|xx|\+\+)?|cuh?|cl|hip|inc|inl|[it]pp|tcc|def|[sS]|asm|[fF](90)?|ptx|pyx|px[di]|rs|go|proto)$"
)
LIBRARY = re.compile(r"\.(a|so(\.\d+)*|cubin|fatbin)$")
BUILD_FILE = re.compile(r"(setup\.(py|cfg)|pyproject\.toml|MANIFEST\.in|CMakeLists\.txt|\.cmake|meson\.build)$")
SCRIPT = re.compile(r"(\.(py|sh|mk)|Makefile)$")
CODE = re.compile("|".join(kind.pattern for kind in (NATIVE, LIBRARY, BUILD_FILE, SCRIPT)) + r"|\.(in|pyi)$")

LOG = re.compile(r"\.(log(\.\d+)?$|out$|err$|tfevents\.)")
DATA = re.compile(
    r"\.(pt|pth|ckpt|safetensors|gguf|onnx|bin|h5|hdf5|pkl|pickle|np[yz]|mat|parquet|arrow|tfrecords?|mdb|csv|tsv|jsonl"
    r"|png|jpe?g|gif|bmp|tiff?|webp|exr|mp[34]|avi|mov|mkv|wav|flac|ply|pcd|nii(\.gz)?|pth\.tar|ipynb)$",
    re.I,
)
DATA_FOLDER = re.compile(r"(^|/)(data|datasets?|checkpoints?|ckpts?|weights|logs?|runs|outputs?|results|wandb)(/|$)")
