import io
from pathlib import Path

import pytest
from engines import wait_until

from imgbuild.engine.trace import Output, StepEvent
from imgbuild.pipeline.progress import FailedStep, Log, Watcher, title
from imgbuild.recipe.model import Cache, Step

STEPS = [Step("cudnn", ""), Step("cud", "")]
CUDNN = "[toolchain 6/9] RUN --mount=type=bind,source=host \\\n cd /run/imgbuild/cudnn \\\n && install-wheels"
TITLE = "[toolchain 6/9] cudnn"


class Recorder(Watcher):
    def __init__(self):
        self.seen = []

    def started(self, cell, step):
        self.seen.append(("start", step))

    def finished(self, cell, step, state, seconds):
        self.seen.append((state, step))


def logged(*events):
    file, watcher = io.StringIO(), Recorder()
    log = Log("cell", Path("build.log"), file, watcher, STEPS)
    for event in events:
        log(event)
    return file.getvalue(), watcher.seen, log.failed


@pytest.mark.parametrize(
    ("name", "short"),
    [
        (CUDNN, TITLE),
        ("[3/4] STEP 2/9: RUN : 0123 && cd /run/imgbuild/cud && true", "[3/4] cud"),
        ("RUN " + "x" * 99, "RUN " + "x" * 76),
        ("", ""),
    ],
)
def test_titles(name, short):
    assert title(name, STEPS) == short


def test_a_step_is_shown_once_however_often_the_engine_repeats_it():
    running, done = StepEvent("a", CUDNN, "running"), StepEvent("a", CUDNN, "done")
    internal = StepEvent("b", "[internal] load build context", "done")
    text, seen, failed = logged(running, running, internal, done, done)
    assert seen == [("start", TITLE), ("done", TITLE)]
    assert "load build context" in text
    assert failed == []


def test_a_failure_has_its_own_last_lines_and_not_those_of_a_cancelled_step():
    lines = b"".join(b"line %d\n" % number for number in range(100))
    text, seen, failed = logged(
        StepEvent("a", CUDNN, "running"),
        Output("a", lines + b"10%\r100%\r\n\xff no newline"),
        Output("b", b"elsewhere\n"),
        StepEvent("b", "RUN other", "failed", "context canceled"),
        StepEvent("a", CUDNN, "failed", "exit code: 1"),
    )
    last = (*(f"line {number}" for number in range(77, 100)), "100%", "\ufffd no newline")
    assert failed == [FailedStep(TITLE, last)]
    assert ("cancelled", "RUN other") in seen
    assert "line 0\n" in text


def test_a_password_is_hidden_wherever_its_line_is_split():
    line = "fetching https://user:hunter2@mirror.example.org/é\n".encode()
    for cut in range(len(line)):
        text, _, _ = logged(Output("a", line[:cut]), Output("a", line[cut:]))
        assert text == "#1 fetching https://***@mirror.example.org/é\n"


def test_a_compile_tells_its_files_and_one_that_waits_says_so(monkeypatch):
    monkeypatch.setattr("imgbuild.pipeline.progress.SECONDS_UNTIL_WAITING", 0)
    steps, watcher = [Step(name, "", caches=(Cache("id", "/cache"),)) for name in ("one", "two")], Recorder()
    watcher.progress = lambda cell, step, text: watcher.seen.append((step, text))
    log = Log("cell", Path("build.log"), io.StringIO(), watcher, steps)
    log(StepEvent("a", "RUN cd /run/imgbuild/one && make", "running"))
    wait_until(lambda: ("one", "waiting for another compile to end") in watcher.seen)
    log(Output("a", b"  imgbuild: compiling 2 of 9: a.cu\nnoise\n[3/7] Building CUDA object b.cu.o\n"))
    assert watcher.seen[-2:] == [("one", "compiling 2 of 9: a.cu"), ("one", "[3/7] Building CUDA object b.cu.o")]
