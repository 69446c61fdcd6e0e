import json
import os
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from engines import as_root, imgbuild, import_small_image

from imgbuild.engine import images, processes
from imgbuild.engine.containers import run_job
from imgbuild.errors import BadInput, Unavailable


def command(own, verb):
    return imgbuild("engine", verb, "--json", env={**os.environ, "IMGBUILD_HOME": str(own.home)})


def system_settings():
    files = (Path("/proc/sys/net/ipv4/ip_forward"), Path("/proc/net/ip_tables_names"))
    contents = [path.read_text() for path in files if os.access(path, os.R_OK)]
    return contents, {name for _, name in socket.if_nameindex() if name.startswith(("docker", "imgb"))}


def test_a_life_from_the_command_line_in_a_long_odd_home(make_own_engine):
    own = make_own_engine(start=False, name="a long, odd: 'home' é$" + "x" * 120)
    before = system_settings()
    with ThreadPoolExecutor() as pool:
        ups = list(pool.map(command, [own, own], ["up", "up"]))
    assert [up.returncode for up in ups] == [0, 0], [up.stderr for up in ups]
    assert len(own.private.daemons()) == 1
    engine = own.start()
    assert stat.S_IMODE(own.private.run_folder.stat().st_mode) == 0o700
    assert system_settings()[0] == before[0]
    assert engine.network_mode == "host"
    for result in (*ups, command(own, "status")):
        said = json.loads(result.stdout)
        assert (said["host"], said["version"]) == (own.host, engine.version)

    image = import_small_image(engine)
    assert run_job(engine, image, ["true"]).exit_code == 0
    assert json.loads(command(own, "down").stdout)["stopped"] is True
    assert json.loads(command(own, "down").stdout)["stopped"] is False
    assert command(own, "status").returncode == 3
    assert system_settings() == before
    assert images.find(own.start(), image)


def test_down_clears_up_after_a_killed_engine(own_engine):
    api, private = own_engine.engine.api, own_engine.private
    offline = api.create_host_config(network_mode="none")
    container = api.create_container(import_small_image(own_engine.engine), "sleep infinity", host_config=offline)
    api.start(container)
    sleeper = api.inspect_container(container)["State"]["Pid"]
    own_engine.kill()
    assert processes.process(sleeper) and processes.mounts_below(private.folder)
    own_engine.stop()
    assert processes.process(sleeper) is None
    assert (private.processes(), processes.mounts_below(private.folder)) == ([], [])
    assert not private.run_folder.exists()


def test_a_stale_pid_file_neither_stops_it_nor_gets_a_stranger_killed(make_own_engine):
    own = make_own_engine(start=False)
    as_root("install", "-d", "-o", os.getuid(), own.private.run_folder)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        (own.private.run_folder / "docker.pid").write_text(str(stranger.pid))
        own.start()
        own.stop()
        assert stranger.poll() is None
        stranger.kill()


def test_daemon_json_is_honoured_and_its_mistakes_are_named(make_own_engine):
    own = make_own_engine(start=False)
    config = own.private.folder / "daemon.json"
    config.write_text('{\n"mirrors" ["x"]}')
    with pytest.raises(BadInput, match=r"daemon\.json:2: not valid JSON"):
        own.start()
    config.write_text('{"no-such-setting": 1}')
    with pytest.raises(Unavailable, match=r"(?s)did not start.*no-such-setting"):
        own.start()
    assert not own.private.run_folder.exists()
    config.write_text('{"log-driver": "local"}')
    assert own.start().info["LoggingDriver"] == "local"


def test_another_engines_bridge_survives(make_own_engine):
    own = make_own_engine(start=False)
    script = """
        ip link set lo up; ip link add docker0 type bridge
        "$0" -m imgbuild engine up; "$0" -m imgbuild engine down
        ip -brief link | cut -d ' ' -f 1 > "$IMGBUILD_HOME/links"
    """
    variables = [f"IMGBUILD_HOME={own.home}", f"IMGBUILD_DOCKERD={os.environ.get('IMGBUILD_DOCKERD', '')}"]
    as_root("env", *variables, "unshare", "--net", "sh", "-ec", script, sys.executable)
    links = (own.home / "links").read_text().split()
    assert [link for link in links if link.startswith(("docker", "imgb"))] == ["docker0"]
