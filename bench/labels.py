"""The time added to a Kokkos kernel and to an NVTX range. It needs NVIDIA's headers."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lab import Lab, Row, minus, ratio_row

CALLS = 4_000_000
KINDS = {"kernel": "Labelled Kokkos kernel", "range": "NVTX range"}


def nanoseconds(lab: Lab, kind: str, traced: bool) -> float:
    program = [str(lab.scratch / "labels"), kind, str(CALLS)]
    expected = {"first": CALLS // 2, "second": CALLS // 2}
    return (lab.traced(program, expected) if traced else lab.untraced(program)).figure("ns")


def measure(lab: Lab) -> Iterator[Row]:
    lab.run([
        "mpicxx.mpich", "-g", "-O2", f"-I{lab.build}/include", "-I/usr/include/trilinos",
        f"-I{os.environ.get('CUDA_HOME', '/usr/local/cuda')}/include",
        Path(__file__).resolve().parent / "programs/labels.cc", "-o", "labels", "-ltrilinos_kokkoscore",
    ])
    runs = lab.interleave({
        f"{kind} {traced}": partial(nanoseconds, lab, kind, traced)
        for kind in ["region", *KINDS] for traced in (False, True)
    })

    def added(kind: str) -> list[float]:
        return minus(runs[f"{kind} True"], runs[f"{kind} False"])

    for kind, title in KINDS.items():
        yield ratio_row(f"{title}, against a user region", added(kind), added("region"), 1.5)
