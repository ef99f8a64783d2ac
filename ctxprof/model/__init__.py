"""The data that the stages hand to one another. Nothing here knows a file format or an output."""

TRACE_VERSION = 2  # of the trace that `ctxprof record` and `Recorder` write
