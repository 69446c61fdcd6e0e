"""A day's tools in the real cell: pip, the prompt, Jupyter in a browser, and the Dev Container CLI."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress

import pytest
from engines import cannot_run, wait_until
from indexes import Indexes

pytestmark = pytest.mark.usefixtures("built")
CELL = ("--cell", "cu121-torch241")
QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")


def test_pip_installs_from_the_hosts_mirror_for_tomorrow(project, monkeypatch):
    if project.engine.network_mode != "host":
        pytest.skip("NOT TESTED: the mirror is on the host's loopback")
    with Indexes(password="hunter2") as indexes:
        indexes.wheel("tiny", "1.0")
        monkeypatch.setenv("IMGBUILD_PYPI_INDEX", f"{indexes.url}/simple")
        project.imgbuild("run", *CELL, "--mirror-login", "--", "pip", "install", "tiny")
    script = 'python -c "import tiny; print(tiny.__file__)"; echo "${PS1@P}"; ! grep -rq hunter2 ~'
    module, prompt = project.imgbuild("run", *CELL, "--", "bash", "-ic", script).stdout.splitlines()
    assert module.startswith("/home/user/.local/") and prompt.startswith("(cu121-torch241)")


@pytest.mark.slow
def test_jupyter_runs_a_cell_in_a_browser(project):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or cannot_run("there is no chromium")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    cell = {"cell_type": "code", "id": "a", "metadata": {}, "outputs": [], "execution_count": None}
    cell["source"] = "import torch; print('sum', int(torch.arange(10).sum()))"
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    project.write({"a.ipynb": json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": [cell]})})
    project.imgbuild("run", *CELL, "--", "pip", "install", "jupyterlab")
    address = "127.0.0.1" if project.engine.network_mode == "host" else "0.0.0.0"
    jupyter = f"jupyter lab --ip {address} --port {port} --no-browser --allow-root --IdentityProvider.token=word"
    offline = ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = ["run", *CELL, "-p", str(port), "--", *jupyter.split(), *offline, "--LabApp.extension_manager=readonly"]
    server = subprocess.Popen([sys.executable, "-m", "imgbuild", *command], cwd=project.folder)
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
            page.set_default_timeout(300_000)

            def answers():
                assert server.poll() is None
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as connection:
                    connection.sendall(b"GET /api HTTP/1.0\r\n\r\n")
                    return connection.recv(1)

            wait_until(answers, 300)
            page.goto(f"http://127.0.0.1:{port}/lab/tree/a.ipynb?token=word")
            page.get_by_text("| Idle").wait_for()
            page.locator(".jp-Notebook .cm-content").first.click()
            page.keyboard.press("Shift+Enter")
            assert page.locator(".jp-OutputArea-output").first.inner_text().strip() == "sum 45"
    finally:
        server.terminate()
        server.wait(120)


@pytest.mark.slow
def test_the_dev_container_cli_opens_the_same_workplace(project, tmp_path_factory):
    cli = shutil.which("devcontainer") or cannot_run("there is no devcontainer command: install @devcontainers/cli")
    data = tmp_path_factory.mktemp("data") / "a, b"
    data.write_text("mounted\n")
    project.imgbuild("run", *CELL, "--", "sh", "-c", "echo lasting > ~/file")
    project.imgbuild("devcontainer", *CELL, "-v", f"{data}:/data:ro")

    def devcontainer(command, *words):
        return subprocess.check_output([cli, command, "--workspace-folder", project.folder, *words], text=True)

    container = json.loads(devcontainer("up"))["containerId"]
    try:
        script = "pwd; cat ~/file /data; whoami >&2 && touch made && python -c 'import torch; print(torch.__version__)'"
        seen = devcontainer("exec", "sh", "-c", script).split()
        assert seen[:3] == [str(project.folder), "lasting", "mounted"] and seen[3].startswith("2.4.1")
        assert (project.folder / "made").stat().st_uid == os.getuid()
    finally:
        project.engine.api.remove_container(container, force=True)
