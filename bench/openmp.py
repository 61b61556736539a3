"""The time added to OpenMP constructs."""

from collections.abc import Iterator, Mapping

from calls import added, added_row, against_eztrace, loop
from lab import Command, Lab, Outcome, Row, ratio_row


def libgomp_row(lab: Lab, measure: str, kind: str, count: int, expected: Mapping[str, int]) -> Row:
    clang = loop(lab, kind, count)
    gcc: Command = [lab.program("loops_gcc"), kind, str(count)]
    runs: dict[str, list[Outcome]] = lab.interleave({
        "untraced": lambda: lab.untraced(clang),
        "traced": lambda: lab.traced(clang, expected),
        "libgomp untraced": lambda: lab.untraced(gcc),
        "libgomp": lambda: lab.traced(gcc, expected),
    })
    on_libgomp = added({**runs, "untraced": runs["libgomp untraced"]}, "libgomp")
    return ratio_row(f"{measure} on libgomp, against libomp", on_libgomp, added(runs, "traced"), 1)


def measure(lab: Lab) -> Iterator[Row]:
    regions, tasks = 500_000, 2_000_000
    in_regions = {"parallel": regions, "implicit_task": 2 * regions}
    for name, kind, count, expected, at_most in [
        ("Empty parallel region of two threads", "region", regions, in_regions, 0.3),
        ("Empty task", "task", tasks, {"task": tasks}, 0.33),
    ]:
        yield added_row(name, against_eztrace(lab, kind, count, expected), at_most)
        yield libgomp_row(lab, name, kind, count, expected)
