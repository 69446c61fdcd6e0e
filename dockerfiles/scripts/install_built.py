"""install_built.py FOLDER: installs each FOLDER/NAME/*.whl, and records which distribution NAME is."""

import json
import subprocess
import sys
from pathlib import Path

folder = sys.argv[1]
wheels = sorted(Path(folder).glob("*/*.whl"))
# All in one call: no Python starts in this step after a wheel could have added to what runs at start-up.
pip = [sys.executable, "-m", "pip", "--no-cache-dir", "--disable-pip-version-check"]
subprocess.run([*pip, "install", "--no-deps", "--no-index", "--force-reinstall", *map(str, wheels)], check=True)

# pip records the wheel's place in this build, and `pip freeze` would print that in place of a version.
for origin in Path("/opt/python/lib").glob("python3*/site-packages/*.dist-info/direct_url.json"):
    if folder in origin.read_text():
        origin.unlink()

records = Path("/etc/imgbuild/extensions")
records.mkdir(parents=True, exist_ok=True)
for wheel in wheels:
    (records / f"{wheel.parent.name}.json").write_text(json.dumps({"distribution": wheel.name.split("-")[0]}))
