"""What a new thread costs."""

from collections.abc import Iterator

from calls import added
from lab import Command, Lab, Outcome, Row, ratio_row
from reading import on_one_core


def start_threads(lab: Lab, count: int, all_alive: bool) -> dict[str, list[Outcome]]:
    program: Command = [lab.program("first_event"), str(count), str(int(all_alive))]
    expected = {"MPI_Comm_rank": count + 1}
    return lab.interleave({"untraced": lambda: lab.untraced(program), "traced": lambda: lab.traced(program, expected)})


def measure(lab: Lab) -> Iterator[Row]:
    runs = start_threads(lab, 10_000, all_alive=False)
    yield Row("First event of each of 10,000 short threads", added(runs, "traced", "us"), "µs", 50)
    traced, untraced = ([run.figure("seconds") for run in runs[variant]] for variant in ("traced", "untraced"))
    yield ratio_row("Their whole loop, against untraced", traced, untraced, None, "s")
    export: Command = [lab.hpctrace, "export", lab.trace, "--format", "otf2", "-o", "archive"]
    yield Row("Memory of their OTF2 export", [on_one_core(lab, export).peak_mib], "MiB")
    runs = start_threads(lab, 64, all_alive=True)
    yield Row("First event of each of 64 threads that all stay alive", added(runs, "traced", "us"), "µs", 50)
