"""Runs the stages in order: transcript -> Session -> Profile."""

import gc
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import orjson

from ctxprof import actions, advice, audit, cost, ledger, readers, summary, timing, waste
from ctxprof.errors import CtxprofError
from ctxprof.ledger.supplied_tools import supply_tools
from ctxprof.model.options import Options
from ctxprof.model.profile import Profile
from ctxprof.model.session import Session
from ctxprof.readers.files.source import Source

Transcript = str | os.PathLike[str] | Sequence[Any] | Mapping[str, Any]


def profile(transcript: Transcript, options: Options | None = None) -> Profile:
    """Profile a transcript file, a list of messages, or a request body. Raises CtxprofError if it cannot."""
    with _collector_paused():
        if isinstance(transcript, str | os.PathLike):
            session = readers.read_path(os.fspath(transcript))
        else:
            session = readers.read(Source("<messages>", value=_as_json(transcript)))
        return analyse(session, options or Options())


def analyse(session: Session, options: Options) -> Profile:
    """Analyse a session that was just read. It is completed in place, so this can be done only once."""
    for name in (*options.select, *options.ignore):
        from ctxprof.rules import named

        named(name)
    if options.tools:
        from ctxprof.readers.formats.tool_lists import read_tools

        supply_tools(session, [block for path in options.tools for block in read_tools(path)], exact=options.exact)
    actions.annotate(session)
    counter = ledger.settle(session, exact=options.exact)
    wasted = waste.find_waste(session, options)
    prompts = cost.Prompts(session, options)
    bill = cost.price_session(prompts)
    cache_misses = cost.find_cache_misses(session, options)
    windows = summary.windows(session, wasted)
    peaks = {thread: max(thread.turns, key=lambda turn: turn.input_tokens) for thread in session.threads}
    return Profile(
        session=session,
        options=options,
        counter=counter,
        totals=summary.totals(session, windows, wasted, bill),
        windows=windows,
        limits={thread: cost.window_limit(turn, options) for thread, turn in peaks.items()},
        consumers=summary.consumers(session, wasted, bill),
        waste=wasted,
        bill=bill,
        cache_misses=cache_misses,
        timing=timing.split_time(session),
        jumps=timing.find_jumps(session),
        advice=advice.advise(prompts, wasted, bill, cache_misses),
        audit=audit.audit_session(session, options),
    )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """All that is made here lives on, so the collector would only walk it again and again, in more than linear time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _as_json(value: object) -> object:
    """Plain JSON values, since message lists often hold an SDK's pydantic objects."""
    try:
        return orjson.loads(orjson.dumps(value, default=lambda item: item.model_dump(mode="json", exclude_none=True)))
    except orjson.JSONEncodeError as error:
        raise CtxprofError(f"the messages are not JSON: {error}") from error
