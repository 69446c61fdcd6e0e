"""run_attached takes over its process's streams and signals, so each test gives it a process."""

import fcntl
import os
import pty
import random
import select
import signal
import struct
import subprocess
import sys
import termios
from subprocess import PIPE

import pytest
from engines import wait_until

PROGRAM = """
import pathlib, signal, sys
from imgbuild.engine import connect, containers
from imgbuild.run.request import request
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    engine = connect.connect()
    sys.exit(containers.run_attached(engine, request(engine, sys.argv[1], sys.argv[2:], pathlib.Path.cwd(), {})))
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.fixture
def start(small_image, containers_left, tmp_path):
    started = []

    def start(script, **options):
        command = ["sh", "-c", script] if isinstance(script, str) else script
        options = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "cwd": tmp_path, **options}
        started.append(subprocess.Popen([sys.executable, "-c", PROGRAM, small_image, *command], **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_bytes_pass_through_unchanged_with_the_exit_code(start):
    data = random.Random(0).randbytes(3_000_000)
    process = start("cat; echo aside >&2; exit 5")
    assert process.communicate(data, 120) == (data, b"aside\n")
    assert process.returncode == 5


def test_it_ends_with_the_command_although_input_stays_open(start):
    assert start("true").wait(120) == 0


def test_an_unknown_command_exits_127_as_in_a_shell(start, engine):
    process = start(["no-such-program"])
    assert b"No such file or directory" in process.communicate(timeout=120)[1]
    assert process.returncode == (1 if engine.podman else 127)  # the choice of Podman's init


@pytest.mark.parametrize("name", ["with space", "a:b,c=d", "é,'\"$x"])
def test_it_works_in_the_folder_as_the_caller(start, tmp_path, name):
    folder = tmp_path / name
    folder.mkdir()
    output = start("pwd; touch made", cwd=folder).communicate(timeout=120)
    assert output == (f"{folder}\n".encode(), b"")
    assert (folder / "made").stat().st_uid == os.getuid()


def test_shared_memory_is_large(start, engine):
    listing, _ = start("df -B1 /dev/shm").communicate(timeout=120)
    assert int(listing.splitlines()[1].split()[1]) >= engine.memory_bytes * 0.49


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_command(start, number):
    process = start("echo ready; exec sleep 600")
    process.stdout.readline()
    process.send_signal(number)
    assert process.wait(120) == 128 + number


def test_the_command_may_handle_a_signal(start):
    process = start("trap 'exit 42' TERM; echo ready; sleep 600 & wait")
    process.stdout.readline()
    process.terminate()
    assert process.wait(120) == 42


def test_the_third_ctrl_c_ends_a_command_that_will_not(start):
    process = start("trap 'echo no' INT; echo ready; while true; do sleep 0.05; done")
    for expected in (b"ready\n", b"no\n", b"no\n"):
        assert process.stdout.readline() == expected
        process.send_signal(signal.SIGINT)
    assert process.wait(120) == 130


def test_a_reader_that_leaves_ends_it_quietly(start):
    process = start("cat /dev/zero")
    process.stdout.read(10)
    process.stdout.close()
    assert (process.wait(120), process.stderr.read()) == (141, b"")


def test_sigkill_leaves_no_container(start, containers_left):
    process = start("echo ready; sleep 600")
    process.stdout.readline()
    process.kill()
    wait_until(lambda: containers_left() == [])


def test_a_terminal_is_passed_on_resized_and_restored(start):
    ours, theirs = pty.openpty()
    before, screen = termios.tcgetattr(theirs), bytearray()

    def resize(lines, columns):
        fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def shows(text):
        if select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 4096))
        return text in screen

    resize(31, 101)
    process = start("while stty size; do sleep 0.05; done", stdin=theirs, stdout=theirs, stderr=theirs)
    wait_until(lambda: shows(b"31 101"))
    resize(42, 122)
    process.send_signal(signal.SIGWINCH)
    wait_until(lambda: shows(b"42 122"))
    os.write(ours, b"\x03")
    assert process.wait(120) == 130
    assert termios.tcgetattr(theirs) == before
    os.close(ours)
    os.close(theirs)
