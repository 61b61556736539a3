"""Instructions on the fast paths, which do not move with the machine's noise. Valgrind counts them."""

import re
from collections.abc import Iterator

from calls import loop
from lab import Command, Lab, Row

COUNT = 100_000


def per_operation(lab: Lab, kind: str, traced: bool) -> float:
    """The difference between two lengths leaves out start and end."""
    totals = []
    for count in (COUNT, 2 * COUNT):
        lab.clear()
        log = lab.scratch / "valgrind.log"
        counter = ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null", f"--log-file={log}"]
        counter.append("--child-silent-after-fork=yes")
        tracer: Command = [lab.hpctrace, "run", "-o", lab.trace, "--"] if traced else []
        lab.run([*tracer, *counter, *loop(lab, kind, count)])
        if traced:
            lab.check_trace({{"send": "MPI_Send", "cycle": "MPI_Wait", "task": "task"}[kind]: count})
        totals.append(int(re.findall(r"Collected : (\d+)", log.read_text())[-1]))
    return (totals[1] - totals[0]) / COUNT


def measure(lab: Lab) -> Iterator[Row]:
    for kind, name in {"send": "a cheap MPI call", "cycle": "an Isend, Recv, Wait cycle", "task": "a task"}.items():
        count = per_operation(lab, kind, True) - per_operation(lab, kind, False)
        yield Row(f"Instructions added to {name}", [count], "")
