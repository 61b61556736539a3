"""How fast `hpctrace report` reads, in how much memory, and whether what it says holds."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lab import AS_ROOT, Command, Lab, Row

PROGRAMS = Path(__file__).resolve().parent / "programs"
MELT = Path("/usr/share/lammps/examples/melt/in.melt")
HALO_EVENTS = 20  # In one step, on both ranks.


@dataclass
class Usage:
    seconds: float
    peak_mib: float


def on_one_core(lab: Lab, command: Command) -> Usage:
    """`time` gives the peak memory: a child of this process would inherit ours."""
    peak = lab.scratch / "peak"
    seconds = lab.run(["/usr/bin/time", "-f", "%M", "-o", peak, *command], one_core=True).seconds
    return Usage(seconds, int(peak.read_text()) / 1024)


def compiled(lab: Lab, compiler: str, name: str, *flags: str) -> Path:
    subprocess.run([compiler, "-O2", "-g", *flags, PROGRAMS / f"{name}.c", "-o", lab.scratch / name], check=True)
    return lab.scratch / name


def speed_rows(lab: Lab, name: str) -> Iterator[Row]:
    events = lab.report()["events"]
    runs = lab.interleave({
        "babeltrace2": lambda: on_one_core(lab, ["babeltrace2", "-o", "dummy", lab.trace / "ctf"]).seconds,
        "full report": lambda: on_one_core(lab, [lab.hpctrace, "report", lab.trace]).seconds,
        "profile alone": lambda: on_one_core(lab, [lab.hpctrace, "report", "--profile", lab.trace]).seconds,
    }, min(lab.rounds, 3))
    theirs = runs.pop("babeltrace2")
    for (kind, ours), target in zip(runs.items(), (6, 10)):
        detail = f"{1e9 * min(ours) / events:.0f} against {1e9 * min(theirs) / events:.0f} ns an event"
        speeds = [a / b for a, b in zip(theirs, ours)]
        yield Row(f"Speed of the {kind} against babeltrace2, {name}", speeds, "×", at_least=target, detail=detail)


def cached_report(lab: Lab) -> Usage:
    """Else a small trace comes from the page cache, and a large one may come from the disk."""
    subprocess.run(["cat", *(lab.trace / "ctf").iterdir()], stdout=subprocess.DEVNULL, check=True)
    return on_one_core(lab, [lab.hpctrace, "report", lab.trace])


def scaling_rows(lab: Lab, halo: Path) -> Iterator[Row]:
    def report_on(events: int) -> list[Usage]:
        steps = events // HALO_EVENTS
        lab.traced([halo, str(steps)], {"MPI_Allreduce": 2 * steps}, ranks=2)
        os.sync()
        return [cached_report(lab) for _ in range(2)]

    small, large = report_on(10_000_000), report_on(100_000_000)
    lab.clear()
    detail = f"{large[0].seconds:.3g} against {small[0].seconds:.3g} s"
    growth = [a.seconds / b.seconds for a, b in zip(large, small)]
    yield Row("Time of the report on 100 million events against 10 million", growth, "×", 10.5, detail=detail)
    yield Row("Memory of the report on 100 million events", [run.peak_mib for run in large], "MiB", 1024)


def lammps_row(lab: Lab) -> Row:
    """Both measure one run, since the waiting of two runs differs by more than the target."""
    timer = compiled(lab, "mpicc.openmpi", "reading_timer", "-shared", "-fPIC")
    (lab.scratch / "in.melt").write_text(re.sub(r"(?m)^run\s.*", "run 1000", MELT.read_text()))
    lammps: Command = ["mpiexec.openmpi", "-n", "2", "lmp", "-in", "in.melt", "-log", "none"]
    lab.clear()
    output = lab.run([lab.hpctrace, "run", "-o", lab.trace, "--", *lammps], env={**AS_ROOT, "LD_PRELOAD": str(timer)})
    theirs = sum(map(float, re.findall(r"seconds in MPI: (\S+)", output.output)))
    report = json.loads(lab.run([lab.hpctrace, "report", "--json", lab.trace]).output)
    ours = sum(thread["parts"]["mpi"] + thread["parts"]["mpi_wait"] for thread in report["threads"])
    ours -= sum(wait["seconds"] for wait in report["waits"] if wait["name"] == "MPI_Finalize")
    difference = 100 * abs(ours / theirs - 1)
    detail = f"{ours:.4g} against {theirs:.4g} s"
    return Row("LAMMPS's time in MPI: difference from a PMPI timer", [difference], "%", 5, detail=detail)


def example_row(lab: Lab) -> Row:
    def seconds(schedule: str) -> float:
        settings = {"OMP_NUM_THREADS": "2", "OMP_SCHEDULE": schedule}
        output = lab.run(["mpiexec.mpich", "-n", "1", lab.program("heat")], env=settings).output
        return float(re.findall(r"steps in (\S+) s", output)[0])

    runs = lab.interleave({"before": lambda: seconds("static"), "after": lambda: seconds("dynamic")})
    speeds = [a / b for a, b in zip(runs["before"], runs["after"])]
    return Row("Speed-up of the example with the fix that its report suggests", speeds, "×")


def measure(lab: Lab) -> Iterator[Row]:
    halo = compiled(lab, "mpicc.mpich", "reading_halo")
    steps = 5_000_000 // HALO_EVENTS
    lab.traced([halo, str(steps)], {"MPI_Allreduce": 2 * steps}, ranks=2)
    yield from speed_rows(lab, "MPI")
    lab.traced([lab.program("loops"), "region", "500000"], {"parallel": 500_000})
    yield from speed_rows(lab, "OpenMP")
    yield from scaling_rows(lab, halo)
    yield lammps_row(lab)
    yield example_row(lab)
