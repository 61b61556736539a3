"""From the batches of `hpctrace export --format columns` to DataFrames."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import numpy.typing as npt
import pandas as pd

Array = npt.NDArray[Any]


@dataclass
class Batch:
    source: int
    rows: int
    columns: dict[str, Array]


class Reader:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._kinds: dict[str, str] = {}
        # Each source numbers its texts by itself. Here they get common numbers.
        self._texts: dict[str, int] = {}
        self._numbers: dict[int, Array] = defaultdict(lambda: np.empty(0, np.int32))

    def __iter__(self) -> Iterator[Batch]:
        """Ends early if the command does, whose status then tells why."""
        while (line := self._stream.readline()).endswith(b"\n"):
            header = json.loads(line)
            source, rows = header["source"], header["rows"]
            new = [self._texts.setdefault(text, len(self._texts)) for text in header["texts"]]
            numbers = self._numbers[source] = np.append(self._numbers[source], np.array(new, np.int32))
            batch = Batch(source, rows, {})
            for column in header["columns"]:
                data = self._stream.read(rows * column["width"])
                if len(data) < rows * column["width"]:
                    return
                values = np.frombuffer(data, f"i{column['width']}")
                self._kinds[column["name"]] = column["kind"]
                batch.columns[column["name"]] = numbers.take(values) if column["kind"] == "text" else values
            yield batch

    def frame(self, batches: list[Batch]) -> pd.DataFrame:
        """Their rows by time, then by rank, and outer slices first."""
        columns = {name: np.concatenate([batch.columns[name] for batch in batches]) for name in self._kinds}
        time = columns["start" if "start" in columns else "time"]
        order = np.argsort(time, kind="stable")
        ties = np.flatnonzero(np.diff(time.take(order)) == 0)
        ties = np.union1d(ties, ties + 1)
        keys = [columns[name][order[ties]] for name in ("depth", "thread", "rank") if name in columns]
        order[ties] = order[ties][np.lexsort([*keys, time[order[ties]]])]
        return pd.DataFrame({name: self._typed(name, columns.pop(name).take(order)) for name in self._kinds},
                            copy=False)

    def _typed(self, name: str, values: Array) -> Any:
        kind = self._kinds[name]
        if kind == "time":
            return values / 1e9
        if kind == "integer":
            return values.astype(np.int64, copy=False)
        if kind == "real":
            return values.astype(np.int64, copy=False).view(np.float64)
        texts = list(self._texts)
        used = sorted(np.flatnonzero(np.bincount(values)).tolist(), key=texts.__getitem__)
        codes = np.zeros(len(texts), np.min_scalar_type(-len(used) - 1))
        codes[used] = np.arange(len(used))
        return pd.Categorical.from_codes(codes.take(values), pd.Index([texts[number] for number in used], dtype=object))
