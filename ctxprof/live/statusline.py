"""The status line's quick path, which never reads the transcript and imports next to nothing.

The size of the window comes with each call, so the cost and the payback are current. The prices and what fills the
window come from the last outlook, which `outlook` works out in the background.
"""

import json
import os
import sys
import time
from contextlib import suppress
from typing import Any

from ctxprof import payback, units
from ctxprof.live import state

Json = dict[str, Any]
LONGEST_WORK_SECONDS = 60  # a worker ends itself by then, so an older lock has no owner
_SEPARATOR = " · "
_LONGEST_PAYBACK = 200  # requests; few sessions go on for longer
_LEFT = payback.LEFT + 8_000  # with the files that are read again, which only hindsight could name
_SAME_WINDOW = 0.25  # what filled a window that differs by more than this share would mislead


def print_status(after: str | None = None) -> None:
    """`after` is the user's own command, whose lines come first."""
    with suppress(Exception, KeyboardInterrupt):
        given = sys.stdin.buffer.read()
        if after:
            _print_theirs(after, given)
        status = json.loads(given)
        outlook = {}
        with suppress(Exception):
            outlook = _outlook(status["transcript_path"])
        columns = os.environ.get("COLUMNS", "")
        if line := status_line(status, outlook, time.time(), int(columns) if columns.isdigit() else 100):
            os.write(1, f"{line}\n".encode())


def _print_theirs(command: str, given: bytes) -> None:
    import subprocess

    if printed := subprocess.run(command, shell=True, input=given, stdout=subprocess.PIPE).stdout:
        os.write(1, printed.removesuffix(b"\n") + b"\n")


def _outlook(transcript: str) -> Json:
    outlook = state.read(state.file_for(transcript, "outlook"))
    with suppress(OSError):
        if outlook.get("stamp") != state.stamp(transcript):
            _start_worker(transcript)
    return outlook


def _start_worker(transcript: str) -> None:
    """Raises FileExistsError while one is at work. It has a session of its own, as the agent may cancel this one."""
    lock = state.file_for(transcript, "lock")
    with suppress(FileNotFoundError):
        if abs(time.time() - os.stat(lock).st_mtime) > LONGEST_WORK_SECONDS:
            os.unlink(lock)
    os.close(os.open(lock, os.O_CREAT | os.O_EXCL, 0o600))
    import subprocess

    command = [sys.executable, "-P", "-m", "ctxprof.live.outlook", transcript]
    nowhere = subprocess.DEVNULL
    worker = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
    if sys.platform != "win32":
        os.setpriority(os.PRIO_PROCESS, worker.pid, 19)


def status_line(status: Json, outlook: Json, now: float, width: int) -> str:
    if not (sizes := _sizes(status, outlook)):
        return ""
    sent, window = sizes
    cost, payoff = f"next request {units.tokens(window)} tokens", ""
    if (rates := _rates(status, outlook, window)) is not None:
        is_cold = _is_cold(status, outlook, now)
        cached = sent if outlook["caches"] and not is_cold else 0
        next_usd = cached * rates["read"] + (window - cached) * rates["new"]
        cost = f"next request ~{units.usd(next_usd)}" + " (cache cold)" * (is_cold and outlook["caches"])
        payoff = _payoff(window, cached, outlook, rates)

    is_same_window = abs(window - outlook.get("window", 0)) <= _SAME_WINDOW * window
    fillers = [f"{name} {units.tokens(size)}" for name, size in outlook.get("fillers", ()) if is_same_window]
    lines = [[cost, ", ".join(fillers[:count]), payoff] for count in range(len(fillers), -1, -1)]
    fitting = (line for parts in lines if len(line := _SEPARATOR.join(filter(None, parts))) <= width)
    return next(fitting, cost[:width])


def _sizes(status: Json, outlook: Json) -> tuple[int, int] | None:
    """What the last request sent, and that with its reply. Usage is null at first, and after a compaction."""
    context = status.get("context_window") or {}
    if "current_usage" not in context:
        return (outlook["sent"], outlook["window"]) if "window" in outlook else None
    usage = context["current_usage"] or {}
    sent = sum(usage.get(f"{kind}input_tokens") or 0 for kind in ("", "cache_creation_", "cache_read_"))
    return (sent, sent + (usage.get("output_tokens") or 0)) if sent > 0 else None


def _rates(status: Json, outlook: Json, window: int) -> Json | None:
    """After a change of model, the last request's prices say nothing about the next."""
    chosen = (status.get("model") or {}).get("id", "").partition("[")[0]
    answered = outlook.get("model", "")
    if chosen not in answered and answered not in chosen:
        return None
    return next((rates for rates in reversed(outlook.get("tariff", ())) if window > rates["above"]), None)


def _is_cold(status: Json, outlook: Json, now: float) -> bool:
    if type(warm := (status.get("prompt_cache") or {}).get("warm")) is bool:
        return not warm
    # Only a transcript that has not changed shows how long ago the last request was.
    is_current = outlook["stamp"] == state.stamp(status["transcript_path"])
    return bool(is_current and outlook["expires"] and now > outlook["expires"])


def _payoff(window: int, cached: int, outlook: Json, rates: Json) -> str:
    history = window - outlook["prefix"]
    old = rates["read"] if outlook["caches"] else rates["new"]
    if history < payback.LEAST_HISTORY or not old:
        return ""
    sending = cached * rates["read"] + (window - cached) * rates["fresh"]
    cost = payback.compaction_cost(sending, _LEFT, rates["output"], rates["new"] - old)
    if not cached:  # without compacting, the next request would write all of the history to the cache
        cost -= history * (rates["new"] - old)
    requests = max(-int(-cost // ((history - _LEFT) * old)), 1)
    return f"/compact pays back in {units.plural(requests, 'request')}" if requests <= _LONGEST_PAYBACK else ""
