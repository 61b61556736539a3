"""Checks the tables of programs/tabled.c in the folder "trace". Every value is from that program's comment."""

import csv
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

import hpctrace

SOURCE = (Path(__file__).parent / "programs/tabled.c").read_text().splitlines()
SEND_LINE = next(number for number, line in enumerate(SOURCE, 1) if "/* sends */" in line)

trace = hpctrace.open("trace")
assert trace.report["complete"]

slices = trace.slices()
assert list(slices.columns[:7]) == ["rank", "thread", "name", "site", "start", "end", "depth"]
assert slices["start"].is_monotonic_increasing
sends = slices[slices["name"] == "MPI_Isend"]
assert len(sends) == 40_000 and set(sends["rank"]) == {0} and set(sends["depth"]) == {2}
assert sends["site"].str.endswith(f"tabled.c:{SEND_LINE}").all()
assert sends["path"].str.endswith("main").all()
region = slices[(slices["name"] == "=1+1") & (slices["rank"] == 0)].squeeze()
assert region["start"] < sends["start"].min() and sends["end"].max() < region["end"]

window = trace.slices(start=sends["start"].iloc[100], end=sends["start"].iloc[200], ranks=np.int64(0))
assert window["name"].value_counts().to_dict() == {"MPI_Isend": 100, "=1+1": 1}
assert window["name"].iloc[0] == "=1+1"
assert set(trace.slices(ranks=[1])["rank"]) == {1}

batches = list(trace.batches("slices", rows=10_000))
assert max(map(len, batches)) == 10_000
assert sorted(pd.concat(batches)["end"]) == sorted(slices["end"])
unread = trace.batches("slices", rows=10)
next(unread)
unread.close()

messages = trace.messages()
assert len(messages) == 40_000 and (messages["start"] < messages["end"]).all()
assert messages[["sender", "receiver", "bytes", "tag"]].drop_duplicates().values.tolist() == [[0, 1, 8, 5]]
assert trace.messages(ranks=0).empty

samples = trace.samples()
burning = samples[samples["path"].str.contains("main;burn") & (samples["state"] == "running")]
assert burning.groupby("rank")["seconds"].sum().between(0.15, 0.45).tolist() == [True, True]

counters = trace.counters()
assert counters[counters["name"] == '-"odd", é'][["rank", "value"]].values.tolist() == [[0, -0.5]]
assert counters[counters["name"] == "resident_bytes"]["value"].max() > 1e6

subprocess.run(["hpctrace", "export", "trace", "--format", "csv", "-o", "tables"], check=True)
for name, frame in (("slices", slices), ("messages", messages), ("samples", samples), ("counters", counters)):
    with open(f"tables/{name}.csv", newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert header == list(frame.columns)
    for at, column in enumerate(header):
        if frame[column].dtype == "category":
            guarded = ["'" + text if text.startswith(("=", "-")) else text for text in frame[column]]
            assert sorted(row[at] for row in rows) == sorted(guarded), column
        else:
            assert sorted(float(row[at]) for row in rows) == sorted(frame[column]), column
assert "\"'=1+1\"" in Path("tables/slices.csv").read_text()

for mistake, cause in ((lambda: trace.slices(ranks=7), "Choose from ranks 0-1"),
                       (lambda: hpctrace.open("tables").report, "is not a trace"),
                       (lambda: hpctrace.open("nowhere"), "is not a folder"),
                       (lambda: hpctrace.open("trace", command="absent"), "cannot find the command")):
    try:
        mistake()
        raise AssertionError(cause)
    except hpctrace.Error as error:
        assert cause in str(error), error
