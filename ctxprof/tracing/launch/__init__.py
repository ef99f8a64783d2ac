"""Starts a program with recording on, in it and in every Python process that it starts.

`outside` replaces ctxprof's process with the program's. Python then runs site/sitecustomize.py, which calls `inside`.
"""

RUN_VARIABLE = "CTXPROF_RECORDING"  # JSON: the trace, the run, where in the trace it begins, and whether to mask
LEADER_VARIABLE = "CTXPROF_RECORDING_LEADER"  # the id of the outermost Python process, which ends the run
