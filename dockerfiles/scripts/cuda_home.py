#!/imgbuild/tools/bin/python -B
"""Keeps one copy of every CUDA header and library, in /usr/local/cuda.

adopt FOLDER   moves what NVIDIA's packages put under FOLDER there, and leaves links behind
share FOLDER   replaces the copies that wheels under FOLDER bundle by links
"""

import os
import re
import subprocess
import sys
from pathlib import Path

CUDA_HOME = Path("/usr/local/cuda")
LIBRARIES = CUDA_HOME / "lib64"

# auditwheel and torchvision put a hash in the name: libcudart-d0da41ae.so.11.0, libcudart.7ec1eba6.so.12.
LIBRARY = re.compile(r"(?P<stem>lib.+?)([-.][0-9a-f]{8})?\.so(?P<major>\.\d+)?(\.\d+)*")
# Triton's profiler needs the very CUPTI that it was built with.
PRIVATE = ("libcupti", "libnvperf", "libcheckpoint", "libpcsampling")


def move(path: Path, target: Path) -> None:
    if path.suffix in (".py", ".pyc") or (path.is_symlink() and os.readlink(path).startswith(str(CUDA_HOME))):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    path.replace(target)
    path.symlink_to(target)


def adopt(folder: Path) -> None:
    for kind, home in (("include", CUDA_HOME / "include"), ("lib", LIBRARIES)):
        # A conda prefix has lib/; wheels have nvidia/cublas/lib/, nvidia/cu13/lib/ or cusparselt/lib/.
        for part in (*folder.glob(kind), *folder.glob(f"*/{kind}"), *folder.glob(f"nvidia/*/{kind}")):
            for path in sorted(part.rglob("*")):
                if not path.is_dir():
                    move(path, home / path.relative_to(part))
    # Wheels have libcublas.so.12 alone, and -lcublas looks for libcublas.so.
    for path in sorted(LIBRARIES.glob("lib*.so.*")):
        name = LIBRARY.fullmatch(path.name)
        if name and not (LIBRARIES / f"{name['stem']}.so").exists():
            (LIBRARIES / f"{name['stem']}.so").symlink_to(path.name)
    subprocess.run(["ldconfig"], check=True)


def share(folder: Path) -> None:
    names = ((LIBRARY.fullmatch(path.name), path) for path in sorted(LIBRARIES.glob("lib*.so.*"), reverse=True))
    toolkit = {(name["stem"], name["major"]): path for name, path in names if name}
    for parent, _, files in os.walk(folder):
        for file in files:
            name = LIBRARY.fullmatch(file)
            if not name or file.startswith(PRIVATE):
                continue
            path = Path(parent, file)
            if (name["stem"], name["major"]) in toolkit and not path.is_symlink():
                path.unlink()
                path.symlink_to(toolkit[name["stem"], name["major"]])


if __name__ == "__main__":
    {"adopt": adopt, "share": share}[sys.argv[1]](Path(sys.argv[2]))
