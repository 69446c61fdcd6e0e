import os
import subprocess

from imgbuild.engine.cleanup import is_dead, owner


def test_an_owner_is_dead_only_when_that_is_certain():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        label = owner(process.pid)
        assert not is_dead(label)
    assert is_dead(label)
    machine, namespace, _, started = label.split()
    assert is_dead(f"{machine} {namespace} {os.getppid()} {started}")  # its pid, used again
    assert not is_dead(label.replace(machine, "0@another-machine"))
    assert not is_dead(label.replace(namespace, "pid:[1]"))
    assert not is_dead("unknown")
