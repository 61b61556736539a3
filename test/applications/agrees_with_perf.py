#!/usr/bin/env python3
"""Holds a trace's samples against those that `perf record -e cpu-clock -g` took of the same run.

Usage: agrees_with_perf.py TRACE PERF_DATA PROGRAM. Each of the five hottest functions of either tool must have the
same share in both, within 3 points. Shares are of the time outside MPI, OpenMP, libc and hpctrace, so that polling
does not make them small. perf names no function that lacks a symbol, so readelf's unwind entries group those addresses.
"""
import bisect
import functools
import os
import re
import subprocess
import sys
from collections import Counter

TOLERANCE = 3.0
HOTTEST = 5
OTHERS = re.compile(
    r"lib(c|mpi|mpich\w*|mpi_\w+|open-\w+|uc[mpst]|pmix|event\w*|hwloc|g?omp|hpctrace\S*)\.so|mca_|ld-|\[|linux-"
    r"|(mpich|openmpi)-[\d.]+-libmpi"  # Our back ends.
)
SAMPLE = re.compile(r'sampling:sample: .*site = \( ".* in ([^"]*)".* cpu_time = (\d+).* function = \( "([^"]*)"')
FRAME = re.compile(r"\s+([0-9a-f]+) (.*) \((.*)\)")


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, errors="replace").stdout


@functools.cache
def unwind_entries(binary: str) -> list[tuple[int, int]]:
    """Where each function begins and ends."""
    text = output("readelf", "--debug-dump=no-follow-links,frames", binary)
    return sorted((int(begin, 16), int(end, 16)) for begin, end in re.findall(r" pc=(\w+)\.\.(\w+)", text))


@functools.cache
def code_shift(binary: str) -> int:
    """From an offset in the file, which perf prints, to an address."""
    offset, address = re.findall(r"LOAD +(\w+) (\w+) .* R E", output("readelf", "-lW", binary))[0]
    return int(address, 16) - int(offset, 16)


@functools.cache
def function_name(symbol: str) -> str:
    name = output("c++filt", "--no-params", symbol).strip().replace("(anonymous namespace)::", "")
    while (shorter := re.sub(r"<[^<>]*>", "", name)) != name:
        name = shorter
    return name.split(".")[0].split("@@")[0]


def comparable(function: str, binary: str) -> str:
    """The tools may know a library by different links."""
    file = os.path.basename(os.path.realpath(binary))
    return re.sub(r".*\+0x", "0x", function).removesuffix("_") + " in " + file


def of_perf(data: str, program: str) -> Counter[str]:
    found: Counter[str] = Counter()
    script = output("perf", "script", "-i", data, "--no-demangle", "--no-inline", "-F", "comm,ip,sym,dso")
    for sample in script.split("\n\n"):
        command, *lines = sample.strip("\n").split("\n")
        frames = (frame.groups() for frame in map(FRAME.fullmatch, lines) if frame)
        # Time in the kernel belongs to the function that asked for it.
        innermost = next((frame for frame in frames if len(frame[0]) < 16), None)
        if command.strip() != program or not innermost or OTHERS.match(os.path.basename(innermost[2])):
            continue
        offset, symbol, binary = innermost
        if symbol == "[unknown]":
            entries, address = unwind_entries(binary), int(offset, 16) + code_shift(binary)
            begin, end = entries[bisect.bisect(entries, (address, sys.maxsize)) - 1]
            found[comparable(hex(begin if address < end else address), binary)] += 1
        else:
            found[comparable(function_name(symbol), binary)] += 1
    return found


def of_trace(trace: str) -> Counter[str]:
    found: Counter[str] = Counter()
    command = ["babeltrace2", trace + "/ctf"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, errors="replace") as reader:
        for line in reader.stdout or []:
            if "sampling:sample" in line and (sample := SAMPLE.search(line)):
                if not OTHERS.match(os.path.basename(sample[1])):
                    found[comparable(sample[3], sample[1])] += int(sample[2])
    return found


def main() -> int:
    trace, data, program = sys.argv[1:]
    ours, theirs = of_trace(trace), of_perf(data, program)
    if not ours or not theirs:
        print(f"FAILED  {trace}: no samples")
        return 1
    hottest = dict(theirs.most_common(HOTTEST) + ours.most_common(HOTTEST))
    shares = {name: (100 * ours[name] / ours.total(), 100 * theirs[name] / theirs.total()) for name in hottest}
    worst = max(abs(our - their) for our, their in shares.values())
    verdict = "ok" if worst <= TOLERANCE else "FAILED"
    print(f"{verdict:7} {trace}: the hottest functions are within {worst:.1f} points of perf")
    for name, (our, their) in shares.items():
        print(f"        {our:5.1f}% here, {their:5.1f}% in perf  {name}")
    return int(worst > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
