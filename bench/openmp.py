"""The time added to OpenMP constructs."""

from collections.abc import Iterator

from calls import added_row, against_eztrace
from lab import Lab, Row


def measure(lab: Lab) -> Iterator[Row]:
    regions = 500_000
    runs = against_eztrace(lab, "region", regions, {"parallel": regions, "implicit_task": 2 * regions})
    yield added_row("Empty parallel region of two threads", runs, 0.45)
    tasks = 2_000_000
    yield added_row("Empty task", against_eztrace(lab, "task", tasks, {"task": tasks}), 0.33)
