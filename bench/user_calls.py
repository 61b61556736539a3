"""The time added to a user's region and to a wrapped call."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lab import Lab, Row, minus, ratio_row

CALLS = 5_000_000
PROGRAMS = Path(__file__).resolve().parent / "programs"
# Much of a call's own work runs in the shadow of the two clock reads. An empty body has none to hide, so it shows
# more added time for the same cost. The other bodies are the cheap MPI call itself, past our wrapper.
KINDS = {
    "sending_region": "Region with a literal name around the same work",
    "empty_region": "Empty region with a literal name",
    "sending_call": "Wrapped call that does the same work",
    "empty_call": "Wrapped empty function",
}


def build(lab: Lab) -> None:
    """As a user would, into the scratch folder."""
    lab.run(["mpicc.mpich", "-O2", "-shared", "-fPIC", PROGRAMS / "user_library.c", "-o", "libcheap.so"])
    lab.run([
        "mpicc.mpich", "-g", "-O2", f"-I{lab.build}/include", PROGRAMS / "user_loops.c", "-o", "user_loops",
        "-L.", "-lcheap", "-Wl,-rpath,$ORIGIN",
    ])
    lab.run([lab.hpctrace, "wrap", PROGRAMS / "user_library.h", "-o", "cheap.so"])


def nanoseconds(lab: Lab, kind: str, traced: bool) -> float:
    program = [str(lab.scratch / "user_loops"), kind, str(CALLS)]
    expected = {"MPI_Send": 0, kind: CALLS}
    outcome = lab.traced(program, expected, options=["--plugin", "cheap.so"]) if traced else lab.untraced(program)
    return outcome.figure("ns")


def measure(lab: Lab) -> Iterator[Row]:
    build(lab)
    runs = lab.interleave({
        f"{kind} {traced}": partial(nanoseconds, lab, kind, traced)
        for kind in ["MPI_Send", *KINDS] for traced in (False, True)
    })

    def added(kind: str) -> list[float]:
        return minus(runs[f"{kind} True"], runs[f"{kind} False"])

    for kind, title in KINDS.items():
        yield ratio_row(f"{title}, against a cheap MPI call", added(kind), added("MPI_Send"), 1.25)
    yield Row("Timer call with no tool loaded", [pair / 2 for pair in runs["empty_region False"]], "ns", 2)
