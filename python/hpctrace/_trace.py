from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, Union

import pandas as pd

from hpctrace._columns import Batch, Reader
from hpctrace._command import Error, find, output_of

Table = Literal["slices", "messages", "samples", "counters"]
Moment = Union[float, str, None]  # Seconds since the trace's start, or a text such as "300ms".
Ranks = Union[int, str, Iterable[int], None]  # A text is such as "0-3,8".


def _selection(start: Moment, end: Moment, ranks: Ranks) -> list[str]:
    words = [f"--{option}={moment}" if isinstance(moment, str) else f"--{option}={moment:.9f}"
             for option, moment in (("from", start), ("to", end)) if moment is not None]
    if isinstance(ranks, (int, str, Integral)):
        words.append(f"--ranks={ranks}")
    elif ranks is not None:
        chosen = {int(rank) for rank in ranks}
        firsts = sorted(rank for rank in chosen if rank - 1 not in chosen)
        lasts = sorted(rank for rank in chosen if rank + 1 not in chosen)
        if not chosen:
            raise Error("ranks is empty. Leave it out for all ranks.")
        words.append("--ranks=" + ",".join(f"{first}-{last}" for first, last in zip(firsts, lasts)))
    return words


class Trace:
    """A trace in any store. Each table is read when it is asked for, and its rows are in time order."""

    def __init__(self, folder: str | os.PathLike[str], command: str | os.PathLike[str] = "hpctrace") -> None:
        self.folder = Path(folder).expanduser().absolute()
        if not self.folder.is_dir():
            raise Error(f"{self.folder} is not a folder. Give the one that 'hpctrace run' named when it ended.")
        self._command = find(os.fspath(command))

    def __repr__(self) -> str:
        return f"hpctrace.open({str(self.folder)!r})"

    @cached_property
    def report(self) -> dict[str, Any]:
        """What `hpctrace report --json` gives."""
        with output_of([self._command, "report", "--alone", "--json", str(self.folder)]) as output:
            text = output.read()
        report: dict[str, Any] = json.loads(text)
        return report

    def slices(self, start: Moment = None, end: Moment = None, ranks: Ranks = None) -> pd.DataFrame:
        """MPI calls, OpenMP constructs and regions, cut to the window."""
        return self._whole("slices", _selection(start, end, ranks))

    def messages(self, start: Moment = None, end: Moment = None, ranks: Ranks = None) -> pd.DataFrame:
        """The point-to-point messages that have both ends in the selection."""
        return self._whole("messages", _selection(start, end, ranks))

    def samples(self, start: Moment = None, end: Moment = None, ranks: Ranks = None) -> pd.DataFrame:
        """Where threads ran or were blocked, and for how many seconds each sample stands."""
        return self._whole("samples", _selection(start, end, ranks))

    def counters(self, start: Moment = None, end: Moment = None, ranks: Ranks = None) -> pd.DataFrame:
        """Memory, bytes read and written, perf counters, and the program's own counters."""
        return self._whole("counters", _selection(start, end, ranks))

    def batches(self, table: Table, start: Moment = None, end: Moment = None, ranks: Ranks = None,
                rows: int = 1_000_000) -> Iterator[pd.DataFrame]:
        """A table that is beyond memory, as DataFrames of at most that many rows. They come in no fixed order."""
        if rows < 1:
            raise Error(f"rows cannot be {rows}. Give at least 1.")
        with output_of(self._export(table, _selection(start, end, ranks))) as output:
            reader = Reader(output)
            held: list[Batch] = []
            count = 0
            for batch in reader:
                if held and count + batch.rows > rows:
                    yield from _pieces(reader.frame(held), rows)
                    held, count = [], 0
                held.append(batch)
                count += batch.rows
            if held:
                yield from _pieces(reader.frame(held), rows)

    def _whole(self, table: Table, selection: list[str]) -> pd.DataFrame:
        with output_of(self._export(table, selection)) as output:
            reader = Reader(output)
            batches = sorted(reader, key=lambda batch: batch.source)
        return reader.frame(batches)

    def _export(self, table: Table, selection: list[str]) -> list[str]:
        options = ["--format=columns", f"--table={table}", "-o", "-", *selection]
        return [self._command, "export", str(self.folder), *options]


def _pieces(frame: pd.DataFrame, rows: int) -> Iterator[pd.DataFrame]:
    return (frame.iloc[first:first + rows] for first in range(0, len(frame), rows))


def open(folder: str | os.PathLike[str], command: str | os.PathLike[str] = "hpctrace") -> Trace:
    """Opens the trace in a folder. The hpctrace command reads it, and is looked for in PATH."""
    return Trace(folder, command)
