"""record.py FOLDER: writes down what the image holds, and which versions pip must leave alone."""

import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

HELD = re.compile(r"(torch|torchvision|torchaudio|triton|mxnet.*|jittor|cuda-toolkit|nvidia-(?!ml-py).*)")

layer, records = Path(sys.argv[1]), Path("/etc/imgbuild")
records.mkdir(exist_ok=True)
for name in ("manifest.json", "lock.json"):
    shutil.copy(layer / name, records)

query = ["dpkg-query", "--show", "--showformat", "${Package}\t${Version}\t${Architecture}\n"]
(records / "apt.txt").write_bytes(subprocess.check_output(query))

held = set()
site = Path(sysconfig.get_path("purelib"))
for metadata in (*site.glob("*.dist-info/METADATA"), *site.glob("*.egg-info/PKG-INFO")):
    fields = dict(re.findall(r"^(Name|Version): (\S+)", metadata.read_text("utf-8", "replace"), re.M)[:2])
    name = fields["Name"].lower().replace("_", "-")
    if HELD.fullmatch(name):
        held.add(f"{name}=={fields['Version']}\n")
(records / "constraints.txt").write_text("".join(sorted(held)) + (layer / "pins.txt").read_text())
