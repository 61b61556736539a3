#!/usr/bin/env python3
"""Plots how long messages take against their size. Usage: message_times.py TRACE PICTURE

A size whose median lies far above its quickest message is late for its receiver, not slow on the wire."""

import sys

from matplotlib.figure import Figure

import hpctrace


def plot(folder: str, picture: str) -> None:
    messages = hpctrace.open(folder).messages()
    if messages.empty:
        sys.exit(f"{folder} has no point-to-point messages.")
    microseconds = (messages["end"] - messages["start"]) * 1e6
    by_size = microseconds.groupby(messages["bytes"].clip(lower=1)).agg(["min", "median", "max"])

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for column, label, marker in (("max", "slowest", "v"), ("median", "median", "o"), ("min", "quickest", "^")):
        axes.loglog(by_size.index, by_size[column], marker, markersize=4, label=label)
    axes.set(xlabel="Size, bytes", ylabel="From send to receipt, µs", title=f"{len(messages):,} messages")
    axes.legend()
    figure.savefig(picture)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        plot(sys.argv[1], sys.argv[2])
    except hpctrace.Error as error:
        sys.exit(str(error))
