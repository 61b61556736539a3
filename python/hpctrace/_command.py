"""Runs the hpctrace command, which does all the reading."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO


class Error(Exception):
    """A trace cannot be read as asked. The text names the cause."""


class TraceWarning(UserWarning):
    """Something is missing from a trace."""


def find(command: str) -> str:
    found = shutil.which(command)
    if found is None:
        raise Error(f"cannot find the command '{command}'. Put its folder in PATH, or use open(..., command=FILE).")
    return found


@contextmanager
def output_of(words: list[str]) -> Iterator[IO[bytes]]:
    """The command's output. What it says becomes an Error if it fails, and warnings otherwise."""
    with tempfile.TemporaryFile() as said, subprocess.Popen(words, stdout=subprocess.PIPE, stderr=said) as process:
        assert process.stdout is not None
        try:
            yield process.stdout
        except BaseException:
            process.kill()
            raise
        status = process.wait()
        said.seek(0)
        lines = [line.removeprefix("hpctrace: ") for line in said.read().decode(errors="replace").splitlines()]
    if status != 0:
        raise Error(" ".join(lines) or f"{words[0]} ended with status {status}.")
    for line in lines:
        warnings.warn(line, TraceWarning, stacklevel=2)
