"""The outputs of `ctxprof startup`."""
