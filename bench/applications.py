"""The slowdown of whole programs, by their own timers. It needs Debian's gromacs, lammps and lammps-examples."""

import re
import statistics
from collections.abc import Iterator, Mapping
from pathlib import Path

from lab import Command, Lab, Row

SOURCE = Path(__file__).resolve().parent.parent
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


def slowdown(lab: Lab, name: str, command: Command, timer: str, env: Mapping[str, str], log: str | None = None) -> Row:
    def seconds(traced: bool) -> float:
        lab.clear()
        tracer: Command = [lab.hpctrace, "run", "-o", lab.trace, "--"] if traced else []
        output = lab.run([*tracer, *command], env={**AS_ROOT, **env}).output
        if traced:
            lab.check_trace({})
        return float(re.findall(timer, (lab.scratch / log).read_text() if log else output)[-1])

    runs = lab.interleave({"untraced": lambda: seconds(False), "traced": lambda: seconds(True)}, 5 * lab.rounds)
    percents = [100 * (traced / untraced - 1) for untraced, traced in zip(runs["untraced"], runs["traced"])]
    rate = lab.report()["events"] / runs["traced"][-1]
    low, _, high = statistics.quantiles(percents)
    detail = f"half of {len(percents)} rounds in {low:.2g} to {high:.2g}; {rate:,.0f} events a second"
    return Row(f"Slowdown of {name}", percents, "%", 2, detail=detail)


def measure(lab: Lab) -> Iterator[Row]:
    lab.run([SOURCE / "test/applications/prepare"])
    lammps = ["mpiexec.openmpi", "-n", "2", "lmp", "-in", "in.melt", "-log", "none"]
    yield slowdown(lab, "LAMMPS, two ranks", lammps, r"Loop time of (\S+)", {})
    gromacs = ["mpiexec.openmpi", "--bind-to", "none", "-n", "1", "gmx_mpi", "-nobackup", "mdrun", "-ntomp", "2"]
    gromacs += ["-deffnm", "water", "-nsteps", "1500", "-resethway"]
    pinned = {"OMP_PROC_BIND": "true"}
    yield slowdown(lab, "GROMACS, two pinned threads", gromacs, r"Time: +\S+ +(\S+)", pinned, "water.log")

    # Each step has two regions. Choose the rows that bring it closest to 20,000 regions a second.
    def example(steps: int, rows: int) -> Command:
        return ["mpiexec.mpich", "-n", "1", lab.program("heat"), str(steps), str(rows)]

    def rate(rows: int) -> float:
        return 4000 / float(re.findall(timer, lab.run(example(2000, rows), env=two_threads).output)[0])

    timer, two_threads = r"steps in (\S+) s", {"OMP_NUM_THREADS": "2"}
    rates = {rows: rate(rows) for rows in (4, 8, 12, 16, 24, 32)}
    rows = min(rates, key=lambda rows: abs(rates[rows] - 20_000))
    name = f"the example at {rates[rows]:,.0f} regions a second"
    yield slowdown(lab, name, example(30_000, rows), timer, two_threads)
