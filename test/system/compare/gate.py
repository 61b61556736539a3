#!/usr/bin/env python3
"""Holds a 5% gate against this machine's noise: unchanged runs must not fail it, and a planted slowdown must."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent


class Trials:
    def __init__(self, hpctrace: Path, scratch: Path, ranks: int) -> None:
        self.hpctrace = hpctrace
        self.scratch = scratch
        self.ranks = ranks
        self.count = 0

    def build(self, name: str, *flags: str) -> Path:
        source = HERE / "programs/solver.c"
        subprocess.run(["mpicc.mpich", "-O2", "-g", *flags, source, "-o", self.scratch / name], check=True)
        return self.scratch / name

    def record(self, program: Path, **variables: str) -> str:
        self.count += 1
        trace = str(self.scratch / f"run-{self.count}")
        launch = ["mpiexec.mpich", "-n", str(self.ranks), str(program)]
        command = [str(self.hpctrace), "run", "-o", trace, "--", *launch]
        subprocess.run(command, env={**os.environ, **variables}, check=True, capture_output=True)
        return trace

    def compare(self, before: list[str], after: list[str]) -> Any:
        command = [str(self.hpctrace), "compare", *before, "vs", *after, "--json", "--fail-if-slower", "5"]
        return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def tally(title: str, results: list[Any]) -> Counter[str]:
    outcomes = Counter(str(result["gate"]["result"]) for result in results)
    percents = [result["percent"] for result in results]
    print(f"{title}: {dict(outcomes)}; from {min(percents):+.1f}% to {max(percents):+.1f}%", flush=True)
    return outcomes


def example_names_its_loop(trials: Trials, heat: Path) -> bool:
    trials.ranks = 1
    before, after = ([trials.record(heat, OMP_NUM_THREADS="2", OMP_SCHEDULE=kind)] for kind in ("static", "dynamic"))
    result = trials.compare(before, after)
    print(f"The example and its fix: {result['verdict']}")
    return bool(result["changes"][0]["function"] == "react" and "loop in react" in result["verdict"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parents[2] / "build")
    parser.add_argument("--ranks", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="hpctrace-gate-") as scratch:
        trials = Trials(arguments.build.resolve() / "bin/hpctrace", Path(scratch), arguments.ranks)
        usual, slower = trials.build("usual"), trials.build("slower", "-DSLOWER")
        runs, planted = [], []
        for turn in range(25):
            runs.append(trials.record(usual))
            if turn % 5 == 0:
                planted.append((runs[-1], trials.record(slower)))

        single = tally("Unchanged, one run a side", [trials.compare([runs[i]], [runs[i + 1]]) for i in range(20)])
        triples = [trials.compare(runs[i:i + 6:2], runs[i + 1:i + 6:2]) for i in range(20)]
        several = tally("Unchanged, three runs a side", triples)
        pairs = [trials.compare([before], [after]) for before, after in planted]
        tally("Planted, one run a side", pairs)
        print(f"  relax is named first in {sum(pair['changes'][0]['function'] == 'relax' for pair in pairs)} of 5")
        together = trials.compare([before for before, _ in planted], [after for _, after in planted])
        caught = tally("Planted, five runs a side", [together])["failed"] == 1
        is_named = together["changes"][0]["function"] == "relax"
        names_loop = example_names_its_loop(trials, arguments.build.resolve() / "programs/mpich/heat")
        return 0 if caught and is_named and names_loop and single["failed"] + several["failed"] == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
