"""How fast `hpctrace view` indexes, opens and zooms, as Chromium sees it. VIEW_EVENTS sets the trace's size."""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lab import Lab, Row, bytes_in

RANKS, THREADS = 64, 2
EVENTS_IN_STEP = RANKS * (18 + 6 * THREADS)
ZOOM = """page.then(async ({timeline}) => {
  const {begin, end} = timeline.layout.whole, length = (end - begin) * %r, from = begin + (end - begin - length) * %r;
  const start = performance.now();
  timeline.scroller.scrollTop = timeline.scroller.scrollHeight * %r;
  timeline.show({begin: from, end: from + length});
  await timeline.load();
  if (!timeline.source.has(timeline.layout.view)) throw Error(document.getElementById('trouble').textContent);
  return performance.now() - start;
})"""


class Chromium:
    """Driven over its DevTools pipe."""

    def __init__(self, profile: Path) -> None:
        flags = (
            "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync "
            "--disable-component-update --window-size=1600,1000 --remote-debugging-pipe"
        ) + (" --no-sandbox" if os.geteuid() == 0 else "")
        self.process = subprocess.Popen(
            ["sh", "-c", f'exec chromium {flags} --user-data-dir="$0" about:blank 3<&0 4>&1 >/dev/null 2>&1', profile],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        )
        self.session: dict[str, str] = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        self.call("Page.enable")

    def receive(self) -> Any:
        assert self.process.stdout
        message = bytearray()
        while (byte := self.process.stdout.read(1)) not in (b"\0", b""):
            message += byte
        return json.loads(message)

    def call(self, method: str, **parameters: Any) -> Any:
        assert self.process.stdin
        command = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        return reply["result"]

    def open(self, address: str) -> None:
        self.call("Page.navigate", url=address)
        while self.receive().get("method") != "Page.loadEventFired":
            pass

    def evaluate(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in reply:
            raise SystemExit(f"the page failed: {reply}")
        return reply["result"].get("value")


@contextmanager
def serving(lab: Lab) -> Iterator[tuple[str, int]]:
    """Gives the address and the process's id."""
    with subprocess.Popen([lab.hpctrace, "view", lab.trace], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[1], server.pid
        finally:
            server.terminate()


def peak_mib(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def zoom_times(browser: Chromium) -> list[float]:
    """At every scale from the whole run down to a nanosecond in a second, each at places of its own."""
    chance = random.Random(1)
    scales = [0.5**power for power in range(1, 31) for _ in range(3)]
    return [browser.evaluate(ZOOM % (scale, chance.random(), chance.random())) for scale in scales]


def measure(lab: Lab) -> Iterator[Row]:
    steps = int(float(os.environ.get("VIEW_EVENTS", "2e7"))) // EVENTS_IN_STEP
    name = f"View of {steps * EVENTS_IN_STEP / 1e6:,.0f} million events"
    lab.clear()
    for command in (
        [lab.program("made_up_job", "plain"), lab.trace, str(RANKS), str(THREADS), str(steps), "packed"],
        [lab.hpctrace, "finish", lab.trace],
    ):
        subprocess.run([str(word) for word in command], check=True, capture_output=True)
    stored = bytes_in(lab.trace)
    start = time.monotonic()
    subprocess.run([lab.hpctrace, "report", lab.trace], check=True, capture_output=True)
    report = time.monotonic() - start

    browser = Chromium(lab.scratch / "chromium")
    try:
        start = time.monotonic()
        with serving(lab) as (address, pid):
            indexing = time.monotonic() - start
            browser.open(address)
            browser.evaluate("page.then(({analysis}) => analysis.shown)")
            peak = peak_mib(pid)
        firsts = []
        for _ in range(3):
            start = time.monotonic()
            with serving(lab) as (address, pid):
                browser.open(address)
                browser.evaluate("page.then(({analysis}) => analysis.shown)")
                firsts.append(time.monotonic() - start)
                zooms = zoom_times(browser) if len(firsts) == 3 else []
                peak = max(peak, peak_mib(pid))
    finally:
        browser.process.terminate()
        browser.process.wait()

    detail = f"{indexing:.3g} against {report:.3g} s"
    yield Row(f"{name}: indexing against the report", [indexing / report], "×", 1, detail=detail)
    index = bytes_in(lab.trace / "view")
    detail = f"the packed trace has {stored / steps / EVENTS_IN_STEP:.2g} B"
    yield Row(f"{name}: the index's size for an event", [index / steps / EVENTS_IN_STEP], "B", detail=detail)
    yield Row(f"{name}: from the command to the first picture", firsts, "s", 2)
    detail = f"median {statistics.median(zooms):.0f} ms; 64 ranks of 2 threads"
    yield Row(f"{name}: the slowest of {len(zooms)} zooms", [max(zooms)], "ms", 200, detail=detail)
    yield Row(f"{name}: the server's memory", [peak], "MiB", 1024, detail="with indexing and the findings")
    shutil.rmtree(lab.scratch / "chromium", ignore_errors=True)
    lab.clear()
