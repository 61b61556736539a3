#!/usr/bin/env python3
"""Prints the table of docs/performance.md. It needs build/ from the preset "test", and an idle machine."""

import argparse
import importlib
import tempfile
from pathlib import Path

from lab import Lab

BENCH = Path(__file__).resolve().parent
PARTS = [
    "calls", "openmp", "threads", "footprint", "node", "direct", "instructions", "user_calls", "reading", "scale",
    "applications", "sampling", "paths", "packed", "summary", "steps", "frames", "view", "labels",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}; choose from {', '.join(PARTS)}")

    print("| Measure | Median | Range | Target | Detail |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="hpctrace-bench-") as scratch:
        lab = Lab(arguments.build.resolve(), Path(scratch), arguments.rounds)
        for part in arguments.parts or PARTS:
            for row in importlib.import_module(part).measure(lab):
                print("| " + " | ".join(row.cells()) + " |", flush=True)


if __name__ == "__main__":
    main()
