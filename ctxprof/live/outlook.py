"""The status line's worker: profiles a session in the background, and leaves what the quick path needs."""

import faulthandler
import os
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from ctxprof.live import state
from ctxprof.live.statusline import LONGEST_WORK_SECONDS, Json

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before numpy is imported

from ctxprof import pipeline
from ctxprof.advice.needs import is_prefix
from ctxprof.config import load_options
from ctxprof.cost.prices import tariff_for
from ctxprof.cost.rebuild_causes import FIVE_MINUTES, ONE_HOUR
from ctxprof.errors import CtxprofError
from ctxprof.model.kinds import Kind
from ctxprof.model.options import Options
from ctxprof.model.session import Block, Usage, mcp_server
from ctxprof.privacy import masked_name
from ctxprof.profiles import Profile

_FILLERS = 3
_LEAST_SHARE = 0.05
_NAME_WIDTH = 18


def outlook_of(profile: Profile) -> Json:
    thread = profile.session.threads[0]
    last, window = thread.turns[-1], thread.window(len(thread.turns) - 1)
    usage = last.usage or Usage()
    writes = (turn.usage for turn in reversed(thread.turns) if turn.usage and turn.usage.cache_write)
    written = next(writes, usage)
    caches = bool(usage.cache_read or usage.cache_write)
    sizes: Counter[str] = Counter()
    for block in window:
        sizes[_filler(block)] += block.tokens
    fillers = [(name, size) for name, size in sizes.most_common(_FILLERS) if size >= _LEAST_SHARE * last.input_tokens]
    asked = last.ended or last.started
    return {
        "model": last.model or "",
        "sent": last.input_tokens,
        "window": last.input_tokens + last.output_tokens,
        "prefix": sum(block.tokens for block in window if is_prefix(block)),
        "fillers": [(masked_name(name, _NAME_WIDTH), size) for name, size in fillers],
        "caches": caches,
        "expires": asked and asked + (ONE_HOUR if written.cache_write_1h else FIVE_MINUTES),
        "tariff": [
            rates._asdict() | {"new": rates.write_rate(written) if caches else rates.fresh}
            for rates in tariff_for(last, written, profile.options)
        ],
    }


def _filler(block: Block) -> str:
    if is_prefix(block):
        return "start-up"
    if block.call:
        return mcp_server(block.call.name) or block.call.name
    names = {"user": "prompts", "assistant": "replies", "thinking": "thinking", "unlogged": "unlogged"}
    return "summary" if block.kind is Kind.SUMMARY else names.get(block.segment) or block.label


def refresh(transcript: str) -> None:
    stamp, outlook, options = state.stamp(transcript), {}, Options()
    with suppress(CtxprofError):
        options = load_options({"exact": False})
    with suppress(Exception):  # the stamp is written all the same, or every refresh would start another worker
        outlook = outlook_of(pipeline.profile(transcript, options))
    state.write(state.file_for(transcript, "outlook"), outlook | {"stamp": stamp})


def _work(transcript: str) -> None:
    """It goes on while the transcript grows, since no refresh may follow the last message."""
    lock = Path(state.file_for(transcript, "lock"))
    try:
        while True:
            lock.touch()
            faulthandler.dump_traceback_later(LONGEST_WORK_SECONDS - 5, exit=True)
            stamp, started = state.stamp(transcript), time.process_time()
            refresh(transcript)
            if stamp == state.stamp(transcript):
                return
            time.sleep(time.process_time() - started)  # so that it takes half of a core at most
    finally:
        lock.unlink(missing_ok=True)


if __name__ == "__main__":
    _work(sys.argv[1])
