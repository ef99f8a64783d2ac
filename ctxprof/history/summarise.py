"""Boils one transcript down to its summary. This is the function that workers run, here or on a cluster."""

from array import array
from collections import Counter, defaultdict
from functools import cache
from typing import Any

from ctxprof import pipeline
from ctxprof.errors import CtxprofError, NotATranscriptError
from ctxprof.history.identity import request_keys
from ctxprof.history.names import names_of
from ctxprof.history.portion import Portion, Share, runs_of, short
from ctxprof.history.records import SLICE_SECONDS, SPEND_KINDS, Cut, Details, SpendKind, Summary, Tally, Unread, encode
from ctxprof.model.frames import Frame
from ctxprof.model.gaps import count
from ctxprof.model.options import Options
from ctxprof.model.profile import Profile
from ctxprof.model.session import SEGMENTS, Segment, Session, Turn
from ctxprof.privacy import excerpt

_LAST_TIME = 32_000_000_000  # about the year 3000; a later one is a fault, and no system can show it as a date


def summarise(options: Options, task: tuple[str, Cut]) -> Summary | Unread:
    path, cut = task
    try:
        return _summary(pipeline.profile(path, options), cut)
    except Exception as error:  # one file must not stop a scan
        return unread(path, error)


def unread(path: str, error: Exception) -> Unread:
    reason = str(error) if isinstance(error, CtxprofError) else f"ctxprof failed on it: {error!r}"
    return Unread(excerpt(reason.removeprefix(f"{path}: "), 300), isinstance(error, NotATranscriptError))


def _summary(profile: Profile, cut: Cut) -> Summary:
    session, totals = profile.session, profile.totals
    keys, times = request_keys(session), _times(session)
    portions = _apply(cut, runs_of(profile), keys, times)
    runs, kept, slices = [], [], defaultdict(list)
    for portion in portions:
        tallies = dict(portion.tallies())
        runs.append(portion.run(Tally.sum(tallies.values())))
        for turn, one in tallies.items():
            kept.append(turn)
            slices[int(times[turn] // SLICE_SECONDS) if times else None, turn.model or ""].append(one)
    tally = Tally.sum(run.tally for run in runs)
    kept_times = [times[turn] for turn in kept] if times else []
    findings = Counter((one.rule, one.severity) for portion in portions for one in portion.findings())
    segments, spend, frames = _breakdown(session, [share for one in portions for share in one.shares().values()])
    # A saving comes from replaying the whole session, so a part of the session gets its part of that.
    part = tally.input_tokens / (totals.input_tokens or 1)
    details: Details = {
        "slices": [(time, short(model), Tally.sum(group)) for (time, model), group in slices.items()],
        "segments": segments,
        "spend": spend,
        "habits": [
            (one.rule, excerpt(one.action, 400), round(one.saved_tokens * part), one.saved_usd and one.saved_usd * part)
            for one in profile.advice.recommendations
        ],
        "findings": [(rule, severity, count) for (rule, severity), count in findings.items()],
        "runs": runs,
    }
    return Summary(
        agent=short(session.agent or session.format),
        id=session.id and short(session.id),
        project=session.project and excerpt(session.project, 500),
        started=min(kept_times, default=None),
        ended=max(kept_times, default=None),
        growth_tokens=round(totals.growth_tokens * tally.requests / totals.requests),
        unlogged_growth_tokens=round(totals.unlogged_growth_tokens * tally.requests / totals.requests),
        high_findings=sum(count for (_, severity), count in findings.items() if severity == "high"),
        medium_findings=sum(count for (_, severity), count in findings.items() if severity == "medium"),
        lost_records=sum(one.lost for one in session.diagnostics),
        missing_subagents=count(session.gaps, "subagents"),
        tally=tally,
        request_keys=array("q", keys.values()).tobytes(),
        details=encode(details),
        frames=encode(frames),
    )


def _times(session: Session) -> dict[Turn, float]:
    """Each request's time, or its neighbour's. Empty if the session has no times."""
    turns = [turn for thread in session.threads for turn in thread.turns]
    logged = {turn: time for turn in turns if (time := turn.ended or turn.started) and 0 < time < _LAST_TIME}
    if not logged:
        return {}
    latest = next(iter(logged.values()))
    return {turn: (latest := logged.get(turn, latest)) for turn in turns}


def _apply(cut: Cut, runs: list[Portion], keys: dict[Turn, int], times: dict[Turn, float]) -> list[Portion]:
    elsewhere = set(cut.billed_elsewhere)
    since, until = cut.since or 0, _LAST_TIME if cut.until is None else cut.until
    for run in runs:
        for thread in run.kept:
            run.kept[thread] = [
                keys.get(turn) not in elsewhere and since <= times.get(turn, 0) < until for turn in thread.turns
            ]
    left = [run for run in runs if any(map(any, run.kept.values()))]
    return [run for position, run in enumerate(left) if cut.runs is None or position in cut.runs]


def _breakdown(session: Session, shares: list[Share]) -> tuple[list[int], dict[SpendKind, Any], list[Frame]]:
    masked = cache(short)
    segments = dict.fromkeys(SEGMENTS, 0)
    spend: dict[SpendKind, dict[str, Share]] = {kind: {} for kind in SPEND_KINDS}
    frames: dict[tuple[Segment, str, str], Share] = {}
    for share in shares:
        block = share.block
        segments[block.segment] += share.carried
        target, names = names_of(block, session.project)
        frames.setdefault((block.segment, masked(block.label), masked(target)), Share(block)).add(share)
        for kind, name in names.items():
            spend[kind].setdefault(masked(name), Share(block)).add(share)
    return (
        list(segments.values()),
        {
            kind: [(name, one.calls, one.carried, one.cost) for name, one in sums.items()]
            for kind, sums in spend.items()
        },
        [Frame(key[0], key[1:], one.carried, one.wasted, one.cost) for key, one in frames.items()],
    )
