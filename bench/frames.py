"""How fast the Python package fills DataFrames."""

import os
from collections.abc import Iterator
from pathlib import Path

from lab import Lab, Row
from reading import HALO_EVENTS, compiled

PACKAGE = Path(__file__).resolve().parent.parent / "python"
TIMED = """
import json, sys, time, hpctrace
trace = hpctrace.open(sys.argv[1], command=sys.argv[2])
began = time.monotonic()
rows = len(getattr(trace, sys.argv[3])())
print(json.dumps({"rate": rows / (time.monotonic() - began) / 1e6, "rows": rows}))
"""


def measure(lab: Lab) -> Iterator[Row]:
    steps = 10_000_000 // HALO_EVENTS
    lab.traced([compiled(lab, "mpicc.mpich", "reading_halo"), str(steps)], {"MPI_Allreduce": 2 * steps}, ranks=2)
    os.sync()
    for table in ("slices", "messages"):
        runs = [lab.run(["/usr/bin/python3", "-c", TIMED, lab.trace, lab.hpctrace, table],
                        env={"PYTHONPATH": str(PACKAGE)}) for _ in range(lab.rounds)]
        yield Row(f"Rows of {table} into a DataFrame", [run.figure("rate") for run in runs], "million a second",
                  at_least=5, detail=f"{runs[0].figure('rows'):,.0f} rows")
