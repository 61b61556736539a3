"""What tracing costs besides each call's time: start, memory and bytes."""

from collections.abc import Iterator

from calls import added, loop
from lab import Lab, Row, bytes_in, minus


def start_rows(lab: Lab) -> Iterator[Row]:
    empty = loop(lab, "send", 0)
    runs = lab.interleave(
        {"untraced": lambda: lab.untraced(empty), "traced": lambda: lab.traced(empty, {"MPI_Init": 1})}, 3 * lab.rounds
    )
    untraced, traced = ([1e3 * (run.figure("started") - run.launched) for run in runs[name]] for name in runs)
    yield Row("Delay until MPI_Init has returned", minus(traced, untraced), "ms", 30)
    untraced, traced = ([run.seconds for run in runs[name]] for name in runs)
    yield Row("Delay to the whole command, for an empty program", minus(traced, untraced), "s", 0.7)

    repeats = 200
    script = ["sh", "-c", f"for i in $(seq {repeats}); do /bin/true; done"]
    runs = lab.interleave({
        "untraced": lambda: lab.run(script),
        "preloaded": lambda: lab.run(script, env={"LD_PRELOAD": str(lab.library)}),
    })
    untraced, traced = ([1e3 * run.seconds / repeats for run in runs[name]] for name in runs)
    yield Row("Preload into a program with neither MPI nor OpenMP", minus(traced, untraced), "ms", 1)


def memory_row(lab: Lab, regions: int) -> Row:
    program = loop(lab, "region", regions)
    runs = lab.interleave(
        {"untraced": lambda: lab.untraced(program), "traced": lambda: lab.traced(program, {"parallel": regions})}, 2
    )
    peaks = [kib / 1024 for kib in added(runs, "traced", "peak_kib")]
    return Row(f"Memory added to a process of two threads, {regions:,} regions", peaks, "MiB", 2 * 4 + 8)


def measure(lab: Lab) -> Iterator[Row]:
    yield from start_rows(lab)
    yield memory_row(lab, 200_000)
    yield memory_row(lab, 2_000_000)

    calls = 2_000_000
    lab.traced(loop(lab, "send", calls), {"MPI_Send": calls}, options=["--keep-raw"])
    yield Row("Raw size of an MPI_Send in a loop", [bytes_in(lab.trace / "raw") / calls], "B", 32)
    yield Row("Its size in the finished trace", [bytes_in(lab.trace / "ctf") / calls], "B")
    polls = 10_000_000
    lab.traced(loop(lab, "poll", polls), {"MPI_Iprobe": polls}, options=["--keep-raw"])
    yield Row("10 million failed polls, raw and finished together", [bytes_in(lab.trace) / 1e6], "MB", 1)
