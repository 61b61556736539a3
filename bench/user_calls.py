"""The time added to a user's region and to a wrapped call."""

from collections.abc import Iterator
from pathlib import Path

from lab import Command, Lab, Row, minus, ratio_row

CALLS = 5_000_000
PROGRAMS = Path(__file__).resolve().parent / "programs"


def build(lab: Lab) -> None:
    """As a user would, into the scratch folder."""
    lab.run(["cc", "-O2", "-shared", "-fPIC", PROGRAMS / "user_library.c", "-o", "libcheap.so"])
    lab.run([
        "mpicc.mpich", "-g", "-O2", f"-I{lab.build}/include", PROGRAMS / "user_loops.c", "-o", "user_loops",
        "-L.", "-lcheap", "-Wl,-rpath,$ORIGIN",
    ])
    lab.run([lab.hpctrace, "wrap", PROGRAMS / "user_library.h", "-o", "cheap.so"])


def measure(lab: Lab) -> Iterator[Row]:
    build(lab)

    def loop(kind: str) -> Command:
        return [lab.scratch / "user_loops", kind, str(CALLS)]

    runs = lab.interleave({
        "send": lambda: lab.untraced(loop("send")),
        "traced send": lambda: lab.traced(loop("send"), {"MPI_Send": CALLS}),
        "region": lambda: lab.untraced(loop("region")),
        "traced region": lambda: lab.traced(loop("region"), {"region": CALLS}),
        "wrapped": lambda: lab.untraced(loop("wrapped")),
        "traced wrapped": lambda: lab.traced(loop("wrapped"), {"cheap_call": CALLS}, options=["--plugin", "cheap.so"]),
    })
    ns = {variant: [run.figure("ns") for run in outcomes] for variant, outcomes in runs.items()}

    def added(kind: str) -> list[float]:
        return minus(ns[f"traced {kind}"], ns[kind])

    yield ratio_row("Region with a literal name, against a cheap MPI call", added("region"), added("send"), 1.25)
    yield ratio_row("Wrapped call, against a cheap MPI call", added("wrapped"), added("send"), 1.25)
    yield Row("Timer call with no tool loaded", [pair / 2 for pair in ns["region"]], "ns", 2)
