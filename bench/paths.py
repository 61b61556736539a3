"""The time that a call path adds to a call."""

from collections.abc import Iterator

from calls import CALLS, loop
from lab import Lab, Row, minus


def added_by_paths(lab: Lab, kind: str, event: str, count: int) -> list[float]:
    program = loop(lab, kind, count)
    runs = lab.interleave({
        "on": lambda: lab.traced(program, {event: count}),
        "off": lambda: lab.traced(program, {event: count}, options=["--call-paths", "off"]),
    })
    return minus([run.figure("ns") for run in runs["on"]], [run.figure("ns") for run in runs["off"]])


def measure(lab: Lab) -> Iterator[Row]:
    yield Row("Call path of 20 frames", added_by_paths(lab, "deep_send", "MPI_Send", CALLS), "ns", 12)
    yield Row("One of 256 call paths that end alike", added_by_paths(lab, "varied_send", "MPI_Send", CALLS // 5), "ns")
    yield Row("Call path of a task", added_by_paths(lab, "task", "task", CALLS // 5), "ns")
