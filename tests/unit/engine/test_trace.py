import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from imgbuild.engine.trace import Output, StepEvent, TextTrace, from_buildx, from_protobuf

TIME = "2026-01-01T00:00:00Z"


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def message(*fields):
    """In protobuf's wire format, from pairs of a field's number and an integer or bytes."""
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields
    )


def events(*fields):
    return list(from_protobuf(base64.b64encode(message(*fields)).decode()))


STAMP = message((1, 1_767_225_600), (2, 999_999_999))


@pytest.mark.parametrize(
    ("fields", "keys", "state", "error"),
    [
        ([], {}, None, ""),
        ([(5, STAMP)], {"started": TIME}, "running", ""),
        ([(5, STAMP), (6, STAMP)], {"started": TIME, "completed": TIME}, "done", ""),
        (
            [(4, 1), (5, STAMP), (6, STAMP)],
            {"cached": True, "started": TIME, "completed": TIME},
            "cached",
            "",
        ),
        (
            [(6, STAMP), (7, b"exit code: 1")],
            {"completed": TIME, "error": "exit code: 1"},
            "failed",
            "exit code: 1",
        ),
    ],
)
def test_both_of_buildkits_forms_give_the_same_step(fields, keys, state, error):
    expected = [StepEvent("sha256:a", "RUN é", state, error)] if state else []
    assert events((1, message((1, b"sha256:a"), (2, b"sha256:input"), (3, "RUN é".encode()), *fields))) == expected
    assert list(from_buildx({"vertexes": [{"digest": "sha256:a", "name": "RUN é", **keys}]})) == expected


@given(st.binary(max_size=300), st.integers(1, 100))
def test_output_arrives_byte_for_byte(data, times):
    data *= times
    assert events((3, message((1, b"sha256:a"), (2, STAMP), (3, 2), (4, data)))) == [Output("sha256:a", data)]
    logs = [{"vertex": "sha256:a", "data": base64.b64encode(data).decode()}]
    assert list(from_buildx({"vertexes": None, "logs": logs})) == [Output("sha256:a", data)]


def test_progress_counters_and_warnings_are_passed_over():
    counter, warning = message((1, b"id"), (4, 2**40)), message((1, b"sha256:a"), (2, 1), (3, b"careful"))
    assert events((2, counter), (4, warning), (3, message((1, b"sha256:a")))) == [Output("sha256:a", b"")]


def test_podmans_text():
    first, second, third = "[1/2] STEP 1/2: RUN one", "[1/2] STEP 2/2: RUN two", "STEP 1/1: RUN three"
    trace = TextTrace()
    lines = ["before any step", first, "--> Using cache 1a2b", "--> 1a2b", second, "hello", third]
    found = [event for line in lines for event in trace.read(f"{line}\n")]
    assert [*found, *trace.end("exit status 1"), *trace.end()] == [
        StepEvent(first, first, "running"),
        StepEvent(first, first, "cached"),
        StepEvent(second, second, "running"),
        Output(second, b"hello\n"),
        StepEvent(second, second, "done"),
        StepEvent(third, third, "running"),
        StepEvent(third, third, "failed", "exit status 1"),
    ]
