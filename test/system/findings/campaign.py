#!/usr/bin/python3
"""Traces generated programs, and judges their reports' findings. Exits with 1 if a target is missed."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
from generator import Program, generate  # noqa: E402

Json = dict[str, Any]

SOURCE = Path(__file__).resolve().parents[3]
ENVIRONMENT = {
    "OMP_WAIT_POLICY": "passive",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_btl": "^tcp,openib,ofi,uct",
    # Looking for networks that are not there takes longer than a program runs.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_osc": "^ucx",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}
# MPICH spins while it waits, so more ranks than cores would delay each other.
MOST_RANKS = {"mpich": 2, "openmpi": 4}
TOLERANCE = 0.15


def run(*command: object, **variables: str) -> str:
    words = [str(word) for word in command]
    # `timeout` ends the whole job, where subprocess would end only its first process.
    done = subprocess.run(["timeout", "100", *words], env=os.environ | ENVIRONMENT | variables, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(words)} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


@dataclass
class Job:
    name: str
    mpi: str
    compiler: str
    ranks: int
    folder: Path
    hpctrace: str

    def build(self, source: Path) -> None:
        run(f"mpicc.{self.mpi}", "-g", "-O1", "-fopenmp", source, "-o", self.folder / self.name, "-lm",
            MPICH_CC=self.compiler, OMPI_CC=self.compiler)

    def trace(self, label: str, *arguments: object, **variables: str) -> tuple[str, Json]:
        """What the program prints, and the report."""
        trace = self.folder / f"{self.name}.{label}"
        shutil.rmtree(trace, ignore_errors=True)
        output = run(self.hpctrace, "run", "-o", trace, "--", f"mpiexec.{self.mpi}", "-n", self.ranks,
                     self.folder / self.name, *arguments, **variables)
        return output, json.loads(run(self.hpctrace, "report", "--json", trace))

    def __str__(self) -> str:
        return f"{self.name} ({self.mpi}, {self.compiler}, {self.ranks} ranks)"


def prepare(seed: int, folder: Path, hpctrace: str) -> tuple[Job, Program]:
    mpi = sorted(MOST_RANKS)[seed % 2]
    program = generate(seed, MOST_RANKS[mpi])
    job = Job(f"seed{seed}", mpi, ["clang-19", "gcc"][seed // 2 % 2], program.ranks, folder, hpctrace)
    source = folder / f"{job.name}.c"
    source.write_text(program.source)
    job.build(source)
    return job, program


def names_the_delay(job: Job, program: Program, delay: int) -> bool:
    first = job.trace("delayed", delay)[1]["findings"][0]
    is_at_line = any((first["site"] or "").endswith(f"{job.name}.c:{line}") for line in program.lines)
    if is_at_line and first["ranks"] == [program.late_rank] and first["kind"] == "imbalance":
        return True
    print(f"{job}: rank {program.late_rank} is late in {program.late_step}, line {program.lines}, not: {first['text']}")
    return False


def finds_no_imbalance(job: Job) -> bool:
    false = [one for one in job.trace("even", 0)[1]["findings"] if one["kind"] == "imbalance"]
    for finding in false:
        print(f"{job}: has no delay, but: {finding['text']}")
    return not false


def is_close(job: Job, slow: list[tuple[float, Json]], quick: list[float]) -> bool:
    """The machine's noise only adds time, so the quickest run of each kind counts."""
    seconds, report = min(slow, key=lambda one: one[0])
    gain = report["findings"][0]["gain_seconds"] or 0
    measured = seconds - min(quick)
    print(f"{job}: predicted {gain:.3f} s, measured {measured:.3f} s, {gain / measured - 1:+.1%}")
    return bool(abs(gain - measured) <= TOLERANCE * measured)


def predicts_the_gain(job: Job, delay: int) -> bool:
    pairs = [(job.trace("slow", delay), job.trace("quick", 0)) for _ in range(3)]
    return is_close(job, [(float(slow[0]), slow[1]) for slow, _ in pairs], [float(quick[0]) for _, quick in pairs])


def predicts_the_example(folder: Path, hpctrace: str) -> bool:
    job = Job("heat", "mpich", "clang-19", 1, folder, hpctrace)
    job.build(SOURCE / "examples/heat.c")

    def timed(schedule: str) -> tuple[float, Json]:
        output, report = job.trace(schedule, 60, 1024, OMP_NUM_THREADS="2", OMP_SCHEDULE=schedule)
        return float(output.split()[3]), report

    pairs = [(timed("static"), timed("dynamic")) for _ in range(9)]
    return is_close(job, [slow for slow, _ in pairs], [quick[0] for _, quick in pairs])


def campaign(options: argparse.Namespace, folder: Path) -> bool:
    seeds = range(options.seed, options.seed + max(options.delayed, options.even, options.gains))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        cases = list(pool.map(lambda seed: prepare(seed, folder, options.hpctrace), seeds))
    gains = [predicts_the_gain(job, options.longer * program.delay) for job, program in cases[:options.gains]]
    even = [finds_no_imbalance(job) for job, _ in cases[:options.even]]
    named = [names_the_delay(job, program, options.longer * program.delay) for job, program in cases[:options.delayed]]
    example = [predicts_the_example(folder, options.hpctrace)] if options.example else []
    is_met = True
    for results, misses_allowed, words in [
        (named, len(named) // 100, "programs with a delay have its rank and line named first"),
        (even, 0, "programs without a delay get no imbalance finding"),
        (gains, 0, f"predicted gains are within {TOLERANCE:.0%} of the measured ones"),
        (example, 0, f"examples have their gain predicted within {TOLERANCE:.0%}"),
    ]:
        is_missed = results.count(False) > misses_allowed
        if results:
            print(f"{sum(results)} of {len(results)} {words}{' (missed)' if is_missed else ''}")
        is_met = is_met and not is_missed
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--hpctrace", default=str(SOURCE / "build/bin/hpctrace"), help="the command to judge")
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument("--delayed", type=int, default=200, help="programs to run with their delay")
    parser.add_argument("--even", type=int, default=100, help="programs to run without it")
    parser.add_argument("--gains", type=int, default=20, help="programs to run both ways, and compare")
    parser.add_argument("--example", action=argparse.BooleanOptionalAction, default=True,
                        help="the same for examples/heat.c, which needs two idle cores")
    parser.add_argument("--longer", type=int, default=1, help="a factor for the delays, for a busy machine")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the programs and traces")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        return 0 if campaign(options, folder) else 1


if __name__ == "__main__":
    sys.exit(main())
