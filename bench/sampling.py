"""What sampling costs, and how often it sees the whole stack. It needs the applications of test/applications/prepare.

Wall time cannot show 0.3%. So the program adds up the moments in which it stands still, and the share of a run is the
cost of one sample times their number.
"""

import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lab import AS_ROOT, SOURCE, Command, Lab, Outcome, Row, minus

SECONDS = 2.0
# The default: 2,500 samples at each of the first three rates, and the last for the rest of the run.
RATES = [250, 125, 62.5, 31.25]


@dataclass
class Cost:
    stolen: float  # The share of the thread's time.
    helpers: float  # The share of one core.
    read_ns: float
    rate: float  # Samples for each second of CPU time.


def helper_seconds(lab: Lab) -> float:
    """The CPU time of the collector and the daemons of this run, which inherit its mark."""
    nanoseconds = 0
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_helper = (process / "comm").read_text().startswith(("hpctrace-", "lttng"))
            if is_helper and f"BENCH_MARK={lab.scratch}\0".encode() in (process / "environ").read_bytes():
                nanoseconds += sum(int(task.read_text().split()[0]) for task in process.glob("task/*/schedstat"))
        except OSError:
            continue  # It has ended, or is somebody else's.
    return nanoseconds / 1e9


def sampled_rate(lab: Lab) -> float:
    lines = lab.run(["babeltrace2", lab.trace / "ctf"]).output.splitlines()
    weights = [int(line.split("cpu_time = ")[1].split(",")[0]) for line in lines if "hpctrace_sampling:sample:" in line]
    return len(weights) / (sum(weights) / 1e9) if weights else 0


def cost(lab: Lab, rate: str) -> Cost:
    lab.clear()
    tracer: Command = ["env", f"BENCH_MARK={lab.scratch}", lab.hpctrace, "run", "-o", lab.trace, "--sample", rate, "--"]
    command: Command = [*tracer, "mpiexec.mpich", "-n", "1", lab.program("sample_cost"), str(SECONDS)]
    job = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    while job.poll() is None and helper_seconds(lab) == 0:
        time.sleep(0.05)
    time.sleep(0.4 * SECONDS)  # Past LTTng's start.
    before, began = helper_seconds(lab), time.monotonic()
    time.sleep(0.5 * SECONDS)
    helpers = (helper_seconds(lab) - before) / (time.monotonic() - began)
    outcome = Outcome(job.communicate()[0], began, 0)
    lab.check_trace({"MPI_Init": 1})
    return Cost(outcome.figure("stolen"), helpers, outcome.figure("read_ns"), sampled_rate(lab))


def mean_rate(seconds: float) -> float:
    return (2500 * (len(RATES) - 1) + (seconds - sum(2500 / rate for rate in RATES[:-1])) * RATES[-1]) / seconds


def cost_rows(lab: Lab) -> Iterator[Row]:
    runs = lab.interleave(
        {"off": lambda: cost(lab, "off"), "on": lambda: cost(lab, "on"), "fast": lambda: cost(lab, "10000")}, 3
    )
    thread = [1e6 * (on.stolen - off.stolen) / on.rate for on, off in zip(runs["on"], runs["off"])]
    yield Row("A sample of 20 frames with cold caches, on its thread", thread, "µs")
    # At the default rate, the collector's share is lost in what it spends anyway.
    helpers = [1e6 * max(fast.helpers - off.helpers, 0) / fast.rate for fast, off in zip(runs["fast"], runs["off"])]
    yield Row("The same sample, in the collector and LTTng's daemons", helpers, "µs")
    both = [a + b for a, b in zip(thread, helpers)]
    yield Row("Default sampling, in a thread's first 10 s", [us * RATES[0] / 1e4 for us in both], "%")
    for name, seconds in ("ten minutes", 600), ("an hour", 3600):
        shares = [us * mean_rate(seconds) / 1e4 for us in both]
        detail = f"{mean_rate(seconds):.0f} samples a second"
        yield Row(f"Default sampling, over {name}", shares, "%", 0.3, detail=detail)
    with_samples, without = ([run.read_ns for run in runs[name]] for name in ("on", "off"))
    yield Row("Added to a call of read that does not block", minus(with_samples, without), "ns")


def whole_stacks(lab: Lab, name: str, command: Command) -> Row:
    lab.clear()
    env = {**AS_ROOT, "OMP_WAIT_POLICY": "passive", "ARMCI_USE_WIN_ALLOCATE": "0"}
    lab.run([lab.hpctrace, "run", "-o", lab.trace, "--", *command], env=env)
    lines = lab.run([lab.hpctrace, "export", lab.trace, "--format", "folded"]).output.splitlines()
    pairs = (line.rsplit(" ", 1) for line in lines if "[blocked]" not in line)
    stacks = [(stack, int(weight)) for stack, weight in pairs]
    # The outermost frame of a stack that ends early is the reason, in brackets.
    whole = sum(weight for stack, weight in stacks if not stack.startswith("[") or stack.startswith("[tracing]"))
    total = sum(weight for _, weight in stacks)
    return Row(f"Sampled time of {name} that unwinds to its thread's start", [100 * whole / total], "%", at_least=99.5,
               detail=f"of {total / 1e6:.1f} s")


def measure(lab: Lab) -> Iterator[Row]:
    yield from cost_rows(lab)
    lab.run([SOURCE / "test/applications/prepare"])
    open_mpi = ["mpiexec.openmpi", "--oversubscribe", "--bind-to", "none", "-n"]
    yield whole_stacks(lab, "LAMMPS", [*open_mpi, "2", "lmp", "-in", "in.melt", "-log", "none"])
    gromacs = ["gmx_mpi", "-nobackup", "mdrun", "-ntomp", "2", "-deffnm", "water"]
    yield whole_stacks(lab, "GROMACS", [*open_mpi, "1", *gromacs])
    yield whole_stacks(lab, "HPCC", [*open_mpi, "2", "hpcc"])
    yield whole_stacks(lab, "NWChem", ["mpiexec.mpich", "-n", "2", "nwchem.mpich", "water.nw"])
