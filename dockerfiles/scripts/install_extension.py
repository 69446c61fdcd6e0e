"""install_extension.py NAME FOLDER: installs the wheel in FOLDER, and records which distribution NAME is."""

import json
import subprocess
import sys
from pathlib import Path

name, folder = sys.argv[1:]
(wheel,) = Path(folder).glob("*.whl")
pip = [sys.executable, "-m", "pip", "--no-cache-dir", "--disable-pip-version-check"]
subprocess.run([*pip, "install", "--no-deps", "--no-index", "--force-reinstall", str(wheel)], check=True)

distribution = wheel.name.split("-")[0]
# pip records the wheel's place in this build, and `pip freeze` would print that in place of a version.
for origin in Path("/opt/python/lib").glob("python3*/site-packages/*.dist-info/direct_url.json"):
    if folder in origin.read_text():
        origin.unlink()

record = Path("/etc/imgbuild/extensions", f"{name}.json")
record.parent.mkdir(parents=True, exist_ok=True)
record.write_text(json.dumps({"distribution": distribution}))
