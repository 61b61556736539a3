"""Runs programs untraced, under hpctrace and under EZTrace, and turns their figures into rows."""

import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Command = Sequence[str | Path]
SOURCE = Path(__file__).resolve().parent.parent
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


def rounded(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 999 else f"{value:,.0f}"


@dataclass
class Row:
    measure: str
    samples: Sequence[float]  # One for each round.
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""

    def cells(self) -> list[str]:
        median = statistics.median(self.samples)
        target, met = "", True
        if self.at_most is not None:
            target, met = f"at most {self.at_most:g}", median <= self.at_most
        if self.at_least is not None:
            target, met = f"at least {self.at_least:g}", median >= self.at_least
        spread = f"{rounded(min(self.samples))} to {rounded(max(self.samples))}" if len(self.samples) > 1 else ""
        figure = f"{rounded(median)} {self.unit}".rstrip()
        return [self.measure, figure, spread, target + ("" if met else " (missed)"), self.detail]


@dataclass
class Outcome:
    output: str
    launched: float  # On CLOCK_MONOTONIC.
    seconds: float

    def figure(self, name: str) -> float:
        """From the line of JSON that the program prints."""
        return float(json.loads(next(line for line in self.output.splitlines() if line.startswith("{")))[name])


def ratio_row(
    measure: str, ours: Sequence[float], theirs: Sequence[float], at_most: float | None, unit: str = "ns"
) -> Row:
    detail = f"{rounded(statistics.median(ours))} against {rounded(statistics.median(theirs))} {unit}"
    return Row(measure, [a / b for a, b in zip(ours, theirs)], "×", at_most, detail=detail)


def minus(samples: Sequence[float], base: Sequence[float]) -> list[float]:
    return [a - b for a, b in zip(samples, base)]


class Lab:
    def __init__(self, build: Path, scratch: Path, rounds: int) -> None:
        self.build = build
        self.scratch = scratch
        self.rounds = rounds
        self.hpctrace = build / "bin/hpctrace"
        self.library = build / "lib/libhpctrace.so"
        self.trace = scratch / "trace"  # Of the last traced run.

    def program(self, name: str, mpi: str = "mpich") -> Path:
        return self.build / "programs" / mpi / name

    def interleave(self, variants: Mapping[str, Callable[[], T]], rounds: int | None = None) -> dict[str, list[T]]:
        """Each round runs every variant once, so that the machine's moods touch them all alike."""
        results: dict[str, list[T]] = {name: [] for name in variants}
        for _ in range(rounds or self.rounds):
            for name, variant in variants.items():
                results[name].append(variant())
        return results

    def run(self, command: Command, one_core: bool = False, env: Mapping[str, str] | None = None) -> Outcome:
        pinning = ["taskset", "-c", str(max(os.sched_getaffinity(0)))] if one_core else []
        # Else a tracer's own allocations can speed the program up.
        allocator = {"MALLOC_TRIM_THRESHOLD_": "1000000000", "MALLOC_MMAP_THRESHOLD_": "1000000000"}
        launched = time.monotonic()
        result = subprocess.run(
            [*pinning, *command], cwd=self.scratch, env={**os.environ, **allocator, **(env or {})},
            capture_output=True, text=True, timeout=900,
        )
        if result.returncode != 0:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
        return Outcome(result.stdout, launched, time.monotonic() - launched)

    def untraced(self, program: Command, ranks: int = 1, one_core: bool = False) -> Outcome:
        self.clear()
        return self.run(["mpiexec.mpich", "-n", str(ranks), *program], one_core)

    def traced(
        self, program: Command, expected: Mapping[str, int], ranks: int = 1, one_core: bool = False,
        options: Command = (),
    ) -> Outcome:
        """`expected` gives how often calls or constructs must be in the trace, over all ranks."""
        self.clear()
        launch: Command = [self.hpctrace, "run", "-o", self.trace, *options, "--", "mpiexec.mpich", "-n", str(ranks)]
        outcome = self.run([*launch, *program], one_core)
        self.check_trace(expected)
        return outcome

    def check_trace(self, expected: Mapping[str, int], transport: str = "lttng") -> None:
        report = self.report()
        if not report["complete"] or report["transport"] != transport:
            raise SystemExit(f"the trace is not whole, or did not go by {transport}: {report['flaws']}")
        for name, count in expected.items():
            found = sum(row["count"] for row in report["calls"] + report["constructs"] if row["name"] == name)
            if found != count:
                raise SystemExit(f"the trace has {found} {name}, and the program made {count}")

    def report(self) -> Any:
        return json.loads(self.run([self.hpctrace, "report", "--json", "--profile", self.trace]).output)

    def eztrace(self, program: Command, operations: int, ranks: int = 1, one_core: bool = False) -> Outcome:
        self.clear()
        folder = self.eztrace_folder()
        preload = ":".join(f"{folder}/libeztrace-{part}.so" for part in ("lib", "mpich", "ompt"))
        variables = {
            "LD_LIBRARY_PATH": folder, "EZTRACE_LIBRARY_PATH": folder, "EZTRACE_TRACE": "mpich ompt",
            "EZTRACE_TRACE_DIR": self.trace, "LD_PRELOAD": preload,
        }
        self.trace.mkdir()
        options = [word for name, value in variables.items() for word in ("-env", name, str(value))]
        outcome = self.run(["mpiexec.mpich", *options, "-n", str(ranks), *program], one_core)
        if bytes_in(self.trace) < 10 * operations:
            raise SystemExit("EZTrace recorded too little to hold the program's events")
        return outcome

    def eztrace_folder(self) -> Path:
        """Its package conflicts with libomp 19, so it is unpacked and not installed."""
        root = self.build / "eztrace"
        if not list(root.glob("usr/lib/*/libeztrace-lib.so")):
            root.mkdir(exist_ok=True)
            subprocess.run(["apt-get", "-qq", "download", "eztrace", "libeztrace0"], cwd=root, check=True)
            for package in root.glob("*.deb"):
                subprocess.run(["dpkg", "-x", package, root], check=True)
        return next(root.glob("usr/lib/*/libeztrace-lib.so")).parent

    def clear(self) -> None:
        shutil.rmtree(self.trace, ignore_errors=True)
        os.sync()  # One run must not pay for writing out the last.


def bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
