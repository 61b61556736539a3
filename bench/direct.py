"""Direct mode against two hand-written tracepoints, in one LTTng session."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from calls import added, loop
from lab import Lab, Outcome, Row, ratio_row

CALLS = 1_000_000

# The buffers hold the whole run, so that no event is discarded.
SESSION = """
set -e
lttng-sessiond --no-kernel --quiet & trap 'kill $!; wait' EXIT
until test -S .lttng/client-lttng-sessiond && lttng -n list >/dev/null 2>&1; do sleep 0.05; done
lttng create -o trace
lttng enable-channel -u --subbuf-size 16M --num-subbuf 8 events
lttng enable-event -u -c events 'hpctrace_*,by_hand:*'
lttng start
LD_PRELOAD=$0 "$@"
lttng destroy
"""


def in_session(lab: Lab, home: Path, library: Path) -> Outcome:
    shutil.rmtree(home / "trace", ignore_errors=True)
    # Root's daemon would be the machine's.
    user = ["setpriv", "--reuid", "4242", "--regid", "4242", "--clear-groups"] if os.geteuid() == 0 else []
    command = [*user, "env", "-C", str(home), "bash", "-c", SESSION, str(library), "./loops", "send", str(CALLS)]
    outcome = lab.run(command, env={"HOME": str(home), "LTTNG_HOME": str(home)})
    counts = lab.run(["babeltrace2", home / "trace", "-c", "sink.utils.counter", "-p", "step=+0"]).output
    if int(counts.split()[0]) < 2 * CALLS:
        raise SystemExit(f"LTTng did not store every event:\n{counts}")
    return outcome


def measure(lab: Lab) -> Iterator[Row]:
    home = lab.scratch / "home"
    lab.run(["cmake", "--install", lab.build, "--prefix", home])
    for name in ("loops", "libby_hand.so"):
        shutil.copy(lab.program(name), home)
    lab.scratch.chmod(0o755)
    home.chmod(0o777)
    runs = lab.interleave({
        "untraced": lambda: lab.run(loop(lab, "send", CALLS)),
        "direct": lambda: in_session(lab, home, home / "lib/libhpctrace.so"),
        "by hand": lambda: in_session(lab, home, home / "libby_hand.so"),
    })
    shutil.rmtree(home)
    yield ratio_row("Direct mode, against hand-made tracepoints", added(runs, "direct"), added(runs, "by hand"), 1.15)
