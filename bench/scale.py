"""Finishing and analysing a made-up job of 4,096 ranks with 4 threads each. It needs 12 GB of disk.

RELEASED may name the build folder of the last release, to compare with.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lab import Command, Lab, Row, bytes_in, ratio_row

RANKS = 4096
THREADS = 4
EVENTS = 200_000_000
STEPS = -(-EVENTS // (RANKS * (18 + 6 * THREADS)))
# `time` stands outside the launcher, and gives the peak of the largest process.
TWO_PROCESSES: Command = ["mpiexec.mpich", "-bind-to", "hwthread", "-n", "2"]


@dataclass
class Usage:
    seconds: float
    peak_mib: float
    digest: str


def use(lab: Lab, command: Command, one_core: bool = False) -> Usage:
    peak = lab.scratch / "peak"
    outcome = lab.run(["prlimit", "--nofile=1024", "/usr/bin/time", "-f", "%M", "-o", peak, *command], one_core)
    return Usage(outcome.seconds, int(peak.read_text()) / 1024, hashlib.sha256(outcome.output.encode()).hexdigest())


def speed_up(measure: str, one: list[Usage], two: list[Usage], at_least: float | None) -> Row:
    detail = f"{two[0].seconds:.3g} against {one[0].seconds:.3g} s"
    return Row(measure, [a.seconds / b.seconds for a, b in zip(one, two)], "×", at_least=at_least, detail=detail)


def against_release(lab: Lab, build: Path) -> Iterator[Row]:
    """On a trace of the release's own, which both can read."""
    release = Lab(build, lab.scratch, lab.rounds)
    lab.run([release.program("made_up_job", "plain"), lab.trace, str(RANKS), str(THREADS), str(STEPS)])
    lab.run([release.hpctrace, "finish", lab.trace])
    theirs, ours = (use(lab, [one.hpctrace, "report", lab.trace], one_core=True) for one in (release, lab))
    lab.clear()
    yield ratio_row("4,096 ranks: time of the report, against the release", [ours.seconds], [theirs.seconds], 0.5, "s")
    yield ratio_row("4,096 ranks: its memory, against the release", [ours.peak_mib], [theirs.peak_mib], 0.5, "MiB")


def measure(lab: Lab) -> Iterator[Row]:
    raw_bytes = 0

    def finish(launcher: Command) -> Usage:
        nonlocal raw_bytes
        lab.clear()
        lab.run([lab.program("made_up_job", "plain"), lab.trace, str(RANKS), str(THREADS), str(STEPS)])
        raw_bytes = bytes_in(lab.trace)
        return use(lab, [*launcher, lab.hpctrace, "finish", lab.trace], one_core=not launcher)

    one, two = finish([]), finish(TWO_PROCESSES)
    yield speed_up("4,096 ranks: finishing with two processes against one, a core each", [one], [two], None)
    yield Row("4,096 ranks: memory of finishing", [one.peak_mib], "MiB", detail=f"{two.peak_mib:.0f} MiB each with two")
    events = lab.report()["events"]
    if events < EVENTS:
        raise SystemExit(f"the trace has only {events} events")
    detail = f"{raw_bytes / events:.3g} B raw; {events:,} events"
    yield Row("4,096 ranks: size of a finished event", [bytes_in(lab.trace) / events], "B", detail=detail)

    report: Command = [lab.hpctrace, "report", lab.trace]
    runs = lab.interleave({
        "one": lambda: use(lab, report, one_core=True),
        "two": lambda: use(lab, [*TWO_PROCESSES, *report]),
        "threads": lambda: use(lab, report),
    }, min(lab.rounds, 2))
    shutil.rmtree(lab.trace)
    if len({run.digest for variant in runs.values() for run in variant}) != 1:
        raise SystemExit("the reports differ")
    yield speed_up("4,096 ranks: report with two processes against one, a core each", runs["one"], runs["two"], 1.6)
    yield speed_up("4,096 ranks: report on all cores against one", runs["one"], runs["threads"], 1.8)
    detail = f"{runs['two'][0].peak_mib:.0f} MiB each with two"
    peaks = [run.peak_mib for run in runs["one"] + runs["threads"]]
    yield Row("4,096 ranks: memory of the report", peaks, "MiB", 2048, detail=detail)
    if "RELEASED" in os.environ:
        yield from against_release(lab, Path(os.environ["RELEASED"]).resolve())
