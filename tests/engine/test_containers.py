import os
import signal
import subprocess
import sys
import threading

import pytest
from engines import import_small_image, wait_until

from imgbuild.engine import cleanup, images, processes
from imgbuild.engine.containers import Finished, NotStarted, TimedOut, run_job
from imgbuild.errors import BadInput, Failed, Unavailable

LONG_JOB = """
import signal, sys
from imgbuild.engine import connect, containers
signal.signal(signal.SIGINT, signal.default_int_handler)
command = ["sh", "-c", "echo started; sleep 600"]
containers.run_job(connect.connect(), sys.argv[1], command, on_line=lambda line: print(line, flush=True))
"""


@pytest.fixture
def job(engine, small_image, containers_left):
    return lambda script, **options: run_job(engine, small_image, ["sh", "-c", script], **options)


@pytest.fixture
def long_job(small_image):
    """Another process, in the middle of a job."""
    with subprocess.Popen([sys.executable, "-c", LONG_JOB, small_image], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"started\n"
        yield process
        process.kill()


def test_streams_stay_apart_and_a_failure_is_a_result(job):
    assert job(r"echo out; printf 'err \377' >&2; exit 7") == Finished(7, "out\n", "err \ufffd")


def test_lines_arrive_whole(job):
    lines = []
    job(r"printf 'caf\303'; sleep 0.1; printf '\251\r\n\nlast'", on_line=lines.append)
    assert lines == ["café", "", "last"]


def test_large_output_is_complete(job):
    assert job("head -c 20000000 /dev/zero").stdout == "\0" * 20_000_000


def test_the_images_entrypoint_and_command_are_ignored(engine):
    image = import_small_image(engine, changes=['ENTRYPOINT ["false"]', 'CMD ["surplus"]'])
    try:
        assert run_job(engine, image, ["echo"]) == Finished(0, "\n", "")
    finally:
        images.remove(engine, image)


def test_any_user_reads_the_files_however_private_they_are_here(job, tmp_path):
    (tmp_path / "sub dir").mkdir(mode=0o700)
    (tmp_path / "sub dir/é").write_text("tree ")
    (tmp_path / "sub dir/é").chmod(0o600)
    (tmp_path / "link").symlink_to("sub dir/é")
    files = {"/new/deep/bytes": b"bytes ", "/tmp/src": tmp_path, "/one": tmp_path / "link"}
    script = "cat /new/deep/bytes /tmp/src/link /one && touch /tmp/src/new /tmp/new && id -u && echo $A"
    result = job(script, files=files, user="4321", env={"A": "b $c=d"})
    assert result == Finished(0, "bytes tree tree 4321\nb $c=d\n", "")


def test_a_missing_file_is_named(job, tmp_path):
    with pytest.raises(BadInput, match=r"cannot copy .*absent"):
        job("true", files={"/a": tmp_path / "absent"})


def test_collect_brings_files_and_no_links(job, tmp_path):
    script = "mkdir -p /out/sub; cd /out; echo a > sub/a; ln sub/a twin; ln -s /etc/passwd link; exit 1"
    job(script, collect=("/out", tmp_path / "new"))
    found = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if not path.is_dir()}
    assert found == {"new/sub/a", "new/twin"}
    assert (tmp_path / "new/twin").read_text() == (tmp_path / "new/sub/a").read_text() == "a\n"
    assert job("exit 2", collect=("/out", tmp_path / "none")).exit_code == 2


def test_a_job_has_no_network_and_no_gpus_unless_asked(job):
    assert job("ls /sys/class/net").stdout.split() == ["lo"]
    assert job("echo $NVIDIA_VISIBLE_DEVICES", env={"NVIDIA_VISIBLE_DEVICES": "all"}).stdout == "void\n"
    assert job("ls /sys/class/net", network=True).stdout.split() != ["lo"]


def test_a_command_that_cannot_start(engine, small_image, containers_left):
    with pytest.raises(NotStarted, match="no-such-program"):
        run_job(engine, small_image, ["no-such-program"])


def test_a_missing_image_is_not_pulled(engine):
    with pytest.raises(Failed, match=r"(?i)no such image|not known"):
        run_job(engine, "127.0.0.1:1/absent:image", ["true"])


@pytest.mark.parametrize("script", ["sleep 600", "while true; do echo busy; done"])
def test_the_time_limit_holds(job, script):
    with pytest.raises(TimedOut, match=r"more than 0\.3 s"):
        job(script, timeout=0.3)


def test_cancel_stops_a_job(job):
    cancel = threading.Event()
    with pytest.raises(KeyboardInterrupt):
        job("echo started; sleep 600", cancel=cancel, on_line=lambda line: cancel.set())


def test_ctrl_c_removes_the_container(long_job, containers_left):
    assert len(containers_left()) == 1
    long_job.send_signal(signal.SIGINT)
    long_job.wait(120)
    assert containers_left() == []


def test_the_watchdog_removes_the_container_after_sigkill(long_job, containers_left):
    long_job.kill()
    wait_until(lambda: containers_left() == [])


def test_a_sweep_removes_only_containers_whose_owner_is_dead(engine, long_job, containers_left):
    cleanup.sweep(engine)
    assert len(containers_left()) == 1
    (watchdog,) = (process.pid for process in processes.processes() if process.parent == long_job.pid)
    os.kill(watchdog, signal.SIGKILL)
    long_job.kill()
    long_job.wait()
    cleanup.sweep(engine)
    wait_until(lambda: containers_left() == [])


def test_a_killed_engine_is_unavailable_and_the_container_goes_after_its_restart(own_engine):
    image = import_small_image(own_engine.engine)
    with pytest.raises(Unavailable, match="the engine stopped answering while running sh"):
        command = ["sh", "-c", "echo started; sleep 600"]
        run_job(own_engine.engine, image, command, on_line=lambda line: own_engine.kill())
    engine = own_engine.start()
    assert run_job(engine, image, ["true"]).exit_code == 0
    assert engine.api.containers(all=True) == []
