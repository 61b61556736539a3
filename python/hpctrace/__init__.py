"""Open hpctrace's traces: the report as a dict, and the events as pandas DataFrames."""

from hpctrace._command import Error, TraceWarning
from hpctrace._trace import Trace, open

__all__ = ["Error", "Trace", "TraceWarning", "open"]
