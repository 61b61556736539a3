"""What finding the steps adds to `hpctrace report`, on traces that hold nothing but short steps."""

import os
from collections.abc import Iterator

from lab import Lab, Row
from reading import HALO_EVENTS, compiled


def cpu_seconds(lab: Lab, *options: str) -> float:
    before = os.times()
    lab.run([lab.hpctrace, "report", *options, lab.trace], one_core=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def cost_row(lab: Lab, name: str) -> Row:
    runs = lab.interleave({"with": lambda: cpu_seconds(lab), "without": lambda: cpu_seconds(lab, "--step", "off")})
    added = [100 * (a / b - 1) for a, b in zip(runs["with"], runs["without"])]
    detail = f"{min(runs['with']):.3g} against {min(runs['without']):.3g} s"
    return Row(f"What finding steps adds to the report, {name}", added, "%", 10, detail=detail)


def measure(lab: Lab) -> Iterator[Row]:
    steps = 10_000_000 // HALO_EVENTS
    lab.traced([compiled(lab, "mpicc.mpich", "reading_halo"), str(steps)], {"MPI_Allreduce": 2 * steps}, ranks=2)
    yield cost_row(lab, "MPI")
    lab.traced([lab.program("loops"), "region", "500000"], {"parallel": 500_000})
    yield cost_row(lab, "OpenMP")
