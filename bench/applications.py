"""What tracing costs whole applications. It needs perf, and those of test/applications/prepare.

Wall time varies by far more than the target, so perf counts where one run's CPU time goes, in all its processes.
"""

import json
from collections import Counter
from collections.abc import Iterator

from lab import AS_ROOT, SOURCE, Command, Lab, Row
from sampling import cost

HERTZ = 5000


def ticks_by_owner(lab: Lab) -> Counter[str]:
    """Time in the kernel belongs to the code that entered it."""
    ticks: Counter[str] = Counter()
    for sample in lab.run(["perf", "script", "-i", "perf.data", "-F", "comm,ip,dso"]).output.split("\n\n"):
        process, *frames = sample.strip().splitlines() or [""]
        code = next((frame for frame in frames if not frame.split()[0].startswith("ffff")), "")
        if process.strip() == "hpctrace":
            ticks["command"] += 1
        elif process.startswith(("hpctrace-", "lttng", "signal-witness")):
            ticks["helpers"] += 1
        else:
            ticks["libraries" if f"({lab.build}/lib/" in code else "program"] += 1
    return ticks


def slowdown(lab: Lab, name: str, command: Command, sample_seconds: float) -> Row:
    lab.clear()
    perf: Command = ["perf", "record", "-q", "-o", "perf.data", "-e", "cpu-clock", "-F", str(HERTZ), "-g", "--"]
    env = {**AS_ROOT, "ARMCI_USE_WIN_ALLOCATE": "0"}
    lab.run([*perf, lab.hpctrace, "run", "-o", lab.trace, "--", *command], env=env)
    lab.check_trace({})
    ticks = ticks_by_owner(lab)
    report = json.loads(lab.run([lab.hpctrace, "report", "--json", "--profile", lab.trace]).output)
    # perf charges the delivery of our signals, and what they do to the caches, to the program.
    samples = sum(thread["samples"] for thread in report["thread_use"]) * sample_seconds * HERTZ
    parts = {"in the process": ticks["libraries"], "samples": samples, "collector and LTTng": ticks["helpers"],
             "starting and finishing": ticks["command"]}
    percents = {part: 100 * count / ticks["program"] for part, count in parts.items()}
    detail = ", ".join(f"{part} {percent:.2f}" for part, percent in percents.items())
    detail += f"; {ticks['program'] / HERTZ:.0f} s of CPU, {report['events']:,} events"
    return Row(f"All costs of tracing {name}", [sum(percents.values())], "%", 0.5, detail=detail)


def measure(lab: Lab) -> Iterator[Row]:
    off, on = cost(lab, "off"), cost(lab, "on")
    sample_seconds = max(on.stolen - off.stolen, 0) / on.rate
    lab.run([SOURCE / "test/applications/prepare", "long"])
    open_mpi = ["mpiexec.openmpi", "--bind-to", "none", "-n"]
    gromacs = ["gmx_mpi", "-nobackup", "mdrun", "-ntomp", "2", "-deffnm", "water", "-nsteps", "8000"]
    commands = {
        "LAMMPS": [*open_mpi, "2", "lmp", "-in", "in.melt", "-log", "none"],
        "GROMACS": [*open_mpi, "1", *gromacs],
        "HPCC": [*open_mpi, "2", "hpcc"],
        "NWChem": ["mpiexec.mpich", "-n", "2", "nwchem.mpich", "water.nw"],
    }
    for name, command in commands.items():
        yield slowdown(lab, name, command, sample_seconds)
