"""The time added to MPI calls."""

from collections.abc import Iterator, Mapping

from lab import Command, Lab, Outcome, Row, minus, ratio_row

CALLS = 5_000_000


def loop(lab: Lab, kind: str, count: int) -> Command:
    return [lab.program("loops"), kind, str(count)]


def against_eztrace(
    lab: Lab, kind: str, count: int, expected: Mapping[str, int], ranks: int = 1, one_core: bool = False
) -> dict[str, list[Outcome]]:
    program = loop(lab, kind, count)
    return lab.interleave({
        "untraced": lambda: lab.untraced(program, ranks, one_core),
        "traced": lambda: lab.traced(program, expected, ranks, one_core),
        "eztrace": lambda: lab.eztrace(program, count, ranks, one_core),
    })


def added(runs: Mapping[str, list[Outcome]], variant: str, figure: str = "ns") -> list[float]:
    return minus([run.figure(figure) for run in runs[variant]], [run.figure(figure) for run in runs["untraced"]])


def added_row(measure: str, runs: Mapping[str, list[Outcome]], at_most: float) -> Row:
    return ratio_row(f"{measure}, against EZTrace", added(runs, "traced"), added(runs, "eztrace"), at_most)


def measure(lab: Lab) -> Iterator[Row]:
    sends = {"MPI_Send": CALLS}
    yield added_row("Cheap MPI call, all on one core", against_eztrace(lab, "send", CALLS, sends, one_core=True), 0.2)

    send = loop(lab, "send", CALLS)
    runs = lab.interleave({
        "untraced": lambda: lab.untraced(send),
        "traced": lambda: lab.traced(send, sends),
        "eztrace": lambda: lab.eztrace(send, CALLS),
        "reads": lambda: lab.untraced(loop(lab, "two_reads", CALLS)),
        "filtered": lambda: lab.traced(send, {"MPI_Send": 0}, options=["--exclude", "MPI_Send"]),
    })
    reads = [run.figure("ns") for run in runs["reads"]]
    yield ratio_row("Cheap MPI call, spare core, against two cycle-counter reads", added(runs, "traced"), reads, 1.5)
    ours, theirs = ([run.seconds for run in runs[variant]] for variant in ("traced", "eztrace"))
    yield ratio_row("Whole command for 5 million calls, against EZTrace", ours, theirs, 0.6, "s")
    yield Row("Filtered-out call", added(runs, "filtered"), "ns", 5)

    spread = loop(lab, "spread", CALLS)
    runs = lab.interleave({"untraced": lambda: lab.untraced(spread), "traced": lambda: lab.traced(spread, sends)})
    yield Row("99.9th percentile of a cheap call's added time", added(runs, "traced", "slowest_ns"), "ns")

    count = 1_000_000
    runs = against_eztrace(lab, "cycle", count, {"MPI_Isend": count, "MPI_Wait": count}, one_core=True)
    yield added_row("Isend, Recv, Wait cycle, all on one core", runs, 0.25)
    runs = against_eztrace(lab, "ping_pong", count, {"MPI_Send": count, "MPI_Recv": count}, ranks=2)
    yield added_row("8-byte ping-pong latency, two cores", runs, 0.33)
