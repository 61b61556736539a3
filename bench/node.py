"""What a node pays once, whatever its ranks: the collector, LTTng's daemons and their shared memory."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from calls import loop
from lab import Lab, Row


def helper_bytes(lab: Lab) -> int:
    """The private memory of the collector and the daemons of this run, which inherit its mark."""
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_helper = (process / "comm").read_text().startswith(("hpctrace-", "lttng"))
            if is_helper and f"BENCH_MARK={lab.scratch}\0".encode() in (process / "environ").read_bytes():
                lines = (process / "smaps_rollup").read_text().splitlines()
                total += 1024 * sum(int(line.split()[1]) for line in lines if line.startswith(("Pss_Anon", "Pss_File")))
        except OSError:
            continue  # It has ended, or is somebody else's.
    return total


def peak_mib(lab: Lab) -> tuple[float, float]:
    lab.clear()
    used_before = shutil.disk_usage("/dev/shm").used
    tracer = ["env", f"BENCH_MARK={lab.scratch}", str(lab.hpctrace), "run", "-o", str(lab.trace), "--"]
    command = [*tracer, "mpiexec.mpich", "-n", "1", *map(str, loop(lab, "send", 10_000_000))]
    job = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    helpers = shared = 0
    while job.poll() is None:
        helpers = max(helpers, helper_bytes(lab))
        shared = max(shared, shutil.disk_usage("/dev/shm").used - used_before)
        time.sleep(0.05)
    lab.check_trace({"MPI_Send": 10_000_000})
    return helpers / 2**20, shared / 2**20


def measure(lab: Lab) -> Iterator[Row]:
    helpers, shared = zip(*(peak_mib(lab) for _ in range(lab.rounds)))
    yield Row("Memory of a node's collector and LTTng's daemons", helpers, "MiB")
    yield Row("Shared memory of a node with one thread", shared, "MiB")
