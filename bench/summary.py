"""The size and cost of summaries. The applications need Debian's gromacs, lammps, lammps-examples, hpcc and nwchem."""

import json
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from calls import CALLS, added, loop
from lab import AS_ROOT, SOURCE, Command, Lab, Row, bytes_in, ratio_row

OPEN_MPI = ["mpiexec.openmpi", "--oversubscribe", "--bind-to", "none", "-n", "2"]
ENVIRONMENT = {**AS_ROOT, "OMP_WAIT_POLICY": "passive", "ARMCI_USE_WIN_ALLOCATE": "0"}


def record(lab: Lab, store: str, command: Command, options: Command = ()) -> Command:
    lab.clear()
    return [lab.hpctrace, "run", "-o", lab.trace, "--store", store, *options, "--", *command]


def report(lab: Lab, folder: Path) -> Any:
    result = json.loads(lab.run([lab.hpctrace, "report", "--json", folder]).output)
    if not result["complete"]:
        raise SystemExit(f"{folder} is not whole: {result['flaws']}")
    return result


def finish_as_summary(lab: Lab, folder: Path) -> None:
    """With a mark, any raw data is a summary that is yet to be folded."""
    for node in (folder / "raw").glob("*/"):
        (node / "summary").touch()
    (folder / "raw/keep").unlink(missing_ok=True)
    lab.run([lab.hpctrace, "finish", folder])


def counts(result: Any) -> Counter[str]:
    found: Counter[str] = Counter()
    for table in ("call_sites", "constructs", "call_paths", "messages", "message_sizes", "one_sided"):
        for row in result[table]:
            found[json.dumps([table, {key: value for key, value in row.items() if "seconds" not in key}])] += 1
    return found


def application_rows(lab: Lab, name: str, command: Command) -> Iterator[Row]:
    lab.run(record(lab, "ctf", command, ["--keep-raw"]), env=ENVIRONMENT)
    folded = lab.scratch / "folded"
    shutil.rmtree(folded, ignore_errors=True)
    shutil.copytree(lab.trace / "raw", folded / "raw")
    finish_as_summary(lab, folded)
    full, summary = report(lab, lab.trace), report(lab, folded)
    ours, theirs = counts(summary), counts(full)
    points = [100 * abs(summary["efficiency"][key] - value) for key, value in full["efficiency"].items()]
    size = bytes_in(folded) / 1e3 / full["ranks"]
    yield Row(f"Summary of {name}, for each rank", [size], "KB", 50, detail=f"{full['events']:,} events")
    differing = (ours - theirs) + (theirs - ours)
    tables = sorted({json.loads(row)[0] for row in differing})
    detail = f"of {theirs.total():,}" + "".join(f"; in {table}" for table in tables)
    yield Row("Its counts that differ from the trace's", [differing.total()], "", 0, detail=detail)
    yield Row("Its largest difference in an efficiency", [max(points)], "points", 1)


def size_and_memory(lab: Lab, command: Command) -> tuple[float, float]:
    """In KB, and the collector's peak in MiB."""
    peak = 0.0
    line = ["env", *(f"{name}={value}" for name, value in ENVIRONMENT.items()), *record(lab, "summary", command)]
    with subprocess.Popen(line, cwd=lab.scratch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        while job.poll() is None:
            for process in Path("/proc").glob("[0-9]*"):
                peak = max(peak, collector_memory(process, lab.trace))
            time.sleep(0.1)
    report(lab, lab.trace)
    return bytes_in(lab.trace) / 1e3, peak


def collector_memory(process: Path, trace: Path) -> float:
    """Without the rings, whose size is fixed."""
    try:
        is_collector = (process / "comm").read_text() == "hpctrace-collec\n"
        if not is_collector or bytes(trace) not in (process / "environ").read_bytes():
            return 0
        status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
        return (int(status["RssAnon"].split()[0]) + int(status["RssFile"].split()[0])) / 1024
    except (OSError, KeyError):
        return 0


def growth_rows(lab: Lab) -> Iterator[Row]:
    def lammps(steps: int) -> tuple[float, float]:
        script = (lab.scratch / "in.melt").read_text().replace("run 2000", f"run {steps}")
        (lab.scratch / "in.steps").write_text(script)
        return size_and_memory(lab, [*OPEN_MPI, "lmp", "-in", "in.steps", "-log", "none"])

    short, long = lammps(600), lammps(6000)
    yield ratio_row("Summary of LAMMPS, ten times as long: size", [long[0]], [short[0]], 1.1, "KB")
    yield ratio_row("Its collector's memory", [long[1]], [short[1]], 1.1, "MiB")


def cost_row(lab: Lab, measure: str, kind: str, count: int, name: str) -> Row:
    program = loop(lab, kind, count)

    def summarised() -> Any:
        outcome = lab.run(record(lab, "summary", ["mpiexec.mpich", "-n", "1", *program]), one_core=True)
        lab.check_trace({name: count}, "summary")
        return outcome

    runs = lab.interleave({
        "untraced": lambda: lab.untraced(program, one_core=True),
        "traced": lambda: lab.traced(program, {name: count}, one_core=True),
        "summary": summarised,
    })
    title = f"{measure}, all on one core, against the default"
    return ratio_row(title, added(runs, "summary"), added(runs, "traced"), 1)


def measure(lab: Lab) -> Iterator[Row]:
    yield cost_row(lab, "Summary of a cheap MPI call", "send", CALLS, "MPI_Send")
    yield cost_row(lab, "Summary of an Isend, Recv, Wait cycle", "cycle", 1_000_000, "MPI_Isend")

    lab.clear()
    lab.run([lab.program("made_up_job", "plain"), lab.trace, "4096", "4", "20"])
    finish_as_summary(lab, lab.trace)
    yield Row("Summary of a made-up job of 4,096 ranks", [bytes_in(lab.trace) / 1e6], "MB", 20)

    lab.run([SOURCE / "test/applications/prepare"], env=ENVIRONMENT)
    gromacs = ["gmx_mpi", "-nobackup", "mdrun", "-ntomp", "2", "-deffnm", "water", "-nsteps", "300"]
    yield from application_rows(lab, "LAMMPS", [*OPEN_MPI, "lmp", "-in", "in.melt", "-log", "none"])
    yield from application_rows(lab, "GROMACS", [*OPEN_MPI, *gromacs])
    yield from application_rows(lab, "HPCC", [*OPEN_MPI, "hpcc"])
    yield from application_rows(lab, "NWChem", ["mpiexec.mpich", "-n", "2", "nwchem.mpich", "water.nw"])
    yield from growth_rows(lab)
