"""The packed store: its size for real applications, its cost while recording, and the speed of reading it."""

import json
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from calls import CALLS, added, loop
from lab import AS_ROOT, SOURCE, Command, Lab, Row, bytes_in, ratio_row
from scale import use

OPEN_MPI: Command = ["mpiexec.openmpi", "--oversubscribe", "--bind-to", "none", "-n", "2"]
APPLICATIONS: dict[str, Command] = {
    "LAMMPS": [*OPEN_MPI, "lmp", "-in", "in.melt", "-log", "none"],
    "GROMACS": [*OPEN_MPI, "gmx_mpi", "-nobackup", "mdrun", "-ntomp", "2", "-deffnm", "water"],
    "HPCC": [*OPEN_MPI, "hpcc"],
    "NWChem": ["mpiexec.mpich", "-n", "2", "nwchem.mpich", "water.nw"],
}
SETTINGS = {**AS_ROOT, "OMP_WAIT_POLICY": "passive", "OMPI_MCA_mpi_yield_when_idle": "1", "ARMCI_USE_WIN_ALLOCATE": "0"}
NODE_RANKS = 128


def report_and_events(lab: Lab) -> tuple[str, str]:
    copy = lab.scratch / "copy"
    lab.run([lab.hpctrace, "export", lab.trace, "--format", "ctf", "-o", copy])
    events = lab.run(["sh", "-c", "babeltrace2 copy/ctf | sed -E 's/packet_checksum = [^,]+//' | cksum"]).output
    shutil.rmtree(copy)
    return lab.run([lab.hpctrace, "report", "--json", lab.trace]).output, events


def replay_rows(lab: Lab) -> Iterator[Row]:
    output = lab.scratch / "node"
    for store in ("ctf", "packed"):
        shutil.rmtree(output, ignore_errors=True)
        run = lab.run([lab.program("replay_node", "plain"), lab.build, lab.trace, output, str(NODE_RANKS), "5", store])
        if (output / "notes").read_text():
            raise SystemExit(f"the replay did not go through LTTng: {(output / 'notes').read_text()}")
        seconds, events = run.figure("seconds"), run.figure("events")
        detail = (
            f"{events / seconds:,.0f} events a second, {bytes_in(output) / events:.2g} B each on disk; "
            f"LTTng's daemons take {100 * run.figure('daemons') / seconds:.2g}% more"
        )
        measure = f"Collector's share of a core, {NODE_RANKS} ranks at LAMMPS's rate, --store {store}"
        yield Row(measure, [100 * run.figure("collector") / seconds], "%", detail=detail)
    shutil.rmtree(output)


def size_rows(lab: Lab) -> Iterator[Row]:
    lab.run([SOURCE / "test/applications/prepare"])
    sizes = []
    for name, command in APPLICATIONS.items():
        lab.clear()
        lab.run([lab.hpctrace, "run", "--keep-raw", "-o", lab.trace, "--", *command], env=SETTINGS)
        if name == "LAMMPS":
            yield from replay_rows(lab)
        shutil.rmtree(lab.trace / "raw")
        before, ctf_bytes = report_and_events(lab), bytes_in(lab.trace / "ctf")
        lab.run([lab.hpctrace, "pack", lab.trace])
        if report_and_events(lab) != before:
            raise SystemExit(f"the packed trace of {name} has other events or another report")
        events = json.loads(before[0])["events"]
        sizes.append(bytes_in(lab.trace) / events)
        detail = f"{events:,} events; {ctf_bytes / events:.3g} B as CTF"
        yield Row(f"Size of a packed event, {name}", sizes[-1:], "B", 3, detail=detail)
    yield Row("Size of a packed event, mean of the four", [statistics.mean(sizes)], "B", 2)


def call_row(lab: Lab) -> Row:
    send, expected = loop(lab, "send", CALLS), {"MPI_Send": CALLS}
    runs = lab.interleave({
        "untraced": lambda: lab.untraced(send, one_core=True),
        "ctf": lambda: lab.traced(send, expected, one_core=True),
        "packed": lambda: lab.traced(send, expected, one_core=True, options=["--store", "packed"]),
    })
    measure = "Cheap MPI call, all on one core, packed against the default"
    return ratio_row(measure, added(runs, "packed"), added(runs, "ctf"), 1.15)


def made_up(lab: Lab, folder: Path, ranks: int, events: int, *store: str) -> int:
    """Returns its length in milliseconds."""
    threads = 4
    steps = -(-events // (ranks * (18 + 6 * threads)))
    shutil.rmtree(folder, ignore_errors=True)
    lab.run([lab.program("made_up_job", "plain"), folder, str(ranks), str(threads), str(steps), *store])
    lab.run([lab.hpctrace, "finish", folder])
    return steps


def reading_rows(lab: Lab) -> Iterator[Row]:
    def report(folder: Path, *options: str) -> float:
        return use(lab, [lab.hpctrace, "report", folder, *options]).seconds

    plain = lab.scratch / "plain"
    made_up(lab, plain, 32, 10_000_000)
    made_up(lab, lab.trace, 32, 10_000_000, "packed")
    runs = lab.interleave({"packed": lambda: report(lab.trace), "ctf": lambda: report(plain)})
    yield ratio_row("Full report on 10 million events, packed against CTF", runs["packed"], runs["ctf"], 1, "s")

    length = made_up(lab, lab.trace, NODE_RANKS, 100_000_000, "packed")
    window = ["--from", f"{0.6 * length}ms", "--to", f"{0.61 * length}ms"]
    whole = report(lab.trace)
    parts = [report(lab.trace, *window) for _ in range(lab.rounds)]
    detail = f"{statistics.median(parts):.3g} against {whole:.3g} s; {bytes_in(lab.trace) / 1e8:.3g} B an event"
    measure = "Report on 1% of 100 million packed events, against the whole"
    yield Row(measure, [100 * part / whole for part in parts], "%", 5, detail=detail)

    # Of a rank that is alone in its trace, no message and no collective is ever matched.
    def peak(events: int) -> float:
        made_up(lab, plain, 2, events)
        (plain / "ctf/rank_1").unlink()
        return use(lab, [lab.hpctrace, "export", plain, "--to", "2ms", "--format", "json", "-o", "-"]).peak_mib

    few, many = peak(4_200_000), peak(42_000_000)
    shutil.rmtree(plain)
    detail = f"{many:.3g} against {few:.3g} MiB"
    yield Row("Memory for 2 million unmatched messages, against 200,000", [many / few], "×", 1.1, detail=detail)


def measure(lab: Lab) -> Iterator[Row]:
    yield from size_rows(lab)
    yield call_row(lab)
    yield from reading_rows(lab)
