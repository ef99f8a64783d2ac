"""Boils one transcript down to its summary. This is the function that workers run, here or on a cluster."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from ctxprof import pipeline
from ctxprof.actions.prompts import title_of
from ctxprof.batch.unread import Unread
from ctxprof.history.identity import request_keys
from ctxprof.history.records import (
    PATH_WIDTH,
    SLICE_SECONDS,
    SPEND_KINDS,
    Cut,
    Depth,
    Details,
    Lessons,
    RunRecord,
    SpendKind,
    Summary,
    encode,
    short,
)
from ctxprof.history.repositories import remote_name
from ctxprof.history.spend import spent_on
from ctxprof.model.advice import Trial
from ctxprof.model.gaps import Missing
from ctxprof.model.options import Options
from ctxprof.model.runs import crashed_attempts, runs
from ctxprof.model.samples import Frame, Row, Sample, Samples, source
from ctxprof.model.session import SEGMENTS, Session, Thread, Turn
from ctxprof.model.totals import Totals
from ctxprof.privacy import excerpt
from ctxprof.profiles import Profile
from ctxprof.readers import UnansweredSessionError
from ctxprof.readers.files.bookmarks import Bookmark

_LAST_TIME = 32_000_000_000  # about the year 3000; a later one is a fault, and no system can show it as a date
_NO_BRANCH = "HEAD"  # what git says outside a repository, or on no branch


def summarise(options: Options, depth: Depth, task: tuple[str, Cut]) -> Summary | Unread:
    path, cut = task
    try:
        return _summary(path, pipeline.profile(path, options), cut, depth)
    except UnansweredSessionError as error:
        return _of_crashes(path, error.session) if crashed_attempts(error.session) else Unread.of(path, error)
    except Exception as error:
        return Unread.of(path, error)


def _of_crashes(path: str, session: Session) -> Summary:
    runs = [RunRecord.of([thread], {}) for thread in crashed_attempts(session)]
    lessons = Lessons(
        allowances=[],
        segments=[0] * len(SEGMENTS),
        segment_costs=[],
        spend={},
        habits=[],
        trials=[],
        version=None,
        findings=[],
    )
    return Summary(
        file=excerpt(path, PATH_WIDTH),
        agent=short(session.format),
        id=None,
        project=None,
        started=None,
        ended=None,
        high_findings=0,
        medium_findings=0,
        remote=None,
        title_at=None,
        missing=Missing.of([]),
        totals=Totals(),
        request_keys=b"",
        details=encode(Details(slices=[], runs=runs)),
        lessons=encode(lessons),
        frames=b"[]",
    )


def _summary(path: str, whole: Profile, cut: Cut, depth: Depth) -> Summary:
    session = whole.session
    keys, times = request_keys(session), _times(session)
    kept_runs, kept = _apply(cut, session, keys, times)
    profile = whole.part(kept)
    kept_times = [times[turn] for turn in profile.counted_turns] if times else []
    runs = [RunRecord.of(threads, profile.counted_turns) for threads in kept_runs]
    title = title_of(session)
    summary = Summary(
        file=excerpt(path, PATH_WIDTH),
        agent=short(session.agent or session.format),
        id=session.id and short(session.id),
        project=session.project and excerpt(session.project, 500),
        started=min(kept_times, default=None),
        ended=max(kept_times, default=None),
        high_findings=0,
        medium_findings=0,
        remote=remote_name(session.remote),
        title_at=Bookmark.of(session.file, title) if title else None,
        missing=profile.missing,
        totals=profile.totals,
        request_keys=array("q", keys.values()).tobytes(),
        details=encode(Details(slices=_slices(profile, times), runs=runs)),
    )
    if depth < Depth.LESSONS:
        return summary
    sources = profile.samples.group(source).where(lambda one: one.carried or one.usd or one.seconds)
    lessons = _lessons(profile, sources, times)
    return summary._replace(
        high_findings=sum(count for _, severity, count in lessons["findings"] if severity == "high"),
        medium_findings=sum(count for _, severity, count in lessons["findings"] if severity == "medium"),
        lessons=encode(lessons),
        frames=encode(_frames(sources, profile)) if depth >= Depth.FRAMES else b"",
    )


def _lessons(profile: Profile, sources: Samples, times: dict[Turn, float]) -> Lessons:
    session = profile.session
    findings = Counter((one.rule, one.severity) for one in profile.findings if one.severity != "low")
    # A saving comes from replaying whole threads, so a part of them gets its part of that.
    part = profile.totals.input_tokens / (sum(one.input_tokens for one in profile.by_turn.values()) or 1)
    of_tools = sources.where(lambda one: one.block.call or one.block.definition)
    by_segment = defaultdict(Sample, {one.stack[0]: one for one in sources.group(lambda one: (one.block.segment,))})
    return {
        "allowances": _allowances(profile.counted_turns, times) if times else [],
        "segments": list(profile.carried_by_segment.values()),
        "segment_costs": [(round(one.waste), one.usd) for one in map(by_segment.__getitem__, SEGMENTS)],
        "spend": {kind: _spend(kind, of_tools, session.project) for kind in SPEND_KINDS},
        "habits": [
            (one.rule, excerpt(one.action, 400), round(one.saved_tokens * part), one.saved_usd and one.saved_usd * part)
            for one in profile.advice.recommendations
            if not one.is_setting
        ],
        "trials": [_stored(trial, part) for trial in profile.advice.trials],
        "version": session.version and short(session.version),
        "findings": [(rule, severity, count) for (rule, severity), count in findings.items()],
    }


def _slices(profile: Profile, times: dict[Turn, float]) -> list[tuple[int | None, str, str, Sequence[Any]]]:
    slices = defaultdict(list)
    for turn, one in profile.counted_turns.items():
        time = int(times[turn] // SLICE_SECONDS) if times else None
        slices[time, turn.model or "", turn.branch or profile.session.branch or ""].append(one)
    return [
        (time, short(model), "" if branch == _NO_BRANCH else short(branch), Totals.sum(group))
        for (time, model, branch), group in slices.items()
    ]


def _stored(trial: Trial, part: float) -> Trial:
    value = short(trial.value) if isinstance(trial.value, str) else trial.value
    usd = trial.saved_usd and trial.saved_usd * part
    return trial._replace(value=value, saved_tokens=round(trial.saved_tokens * part), saved_usd=usd)


def _times(session: Session) -> dict[Turn, float]:
    """Each request's time, or its neighbour's. Empty if the session has no times."""
    turns = [turn for thread in session.threads for turn in thread.turns]
    logged = {turn: time for turn in turns if (time := turn.ended or turn.started) and 0 < time < _LAST_TIME}
    if not logged:
        return {}
    latest = next(iter(logged.values()))
    return {turn: (latest := logged.get(turn, latest)) for turn in turns}


def _apply(
    cut: Cut, session: Session, keys: dict[Turn, int], times: dict[Turn, float]
) -> tuple[list[list[Thread]], set[Turn]]:
    """The runs and the turns that count. A run that crashed at once has no turn, yet it was an attempt."""
    elsewhere = set(cut.billed_elsewhere)
    since, until = cut.since or 0, _LAST_TIME if cut.until is None else cut.until

    def kept(threads: list[Thread]) -> set[Turn]:
        turns = (turn for thread in threads for turn in thread.turns)
        return {turn for turn in turns if keys.get(turn) not in elsewhere and since <= times.get(turn, 0) < until}

    left = [(threads, turns) for threads in runs(session) if (turns := kept(threads))]
    left += [([thread], set()) for thread in crashed_attempts(session)]
    if cut.runs is not None:
        left = [run for position, run in enumerate(left) if position in cut.runs]
    return [threads for threads, _ in left], set().union(*(turns for _, turns in left))


def _allowances(turns: Iterable[Turn], times: dict[Turn, float]) -> list[tuple[int, float, float, float | None, float]]:
    latest: dict[tuple[int, float], tuple[int, float, float, float | None, float]] = {}
    for turn in sorted((turn for turn in turns if turn.allowances), key=times.__getitem__):
        for logged_minutes, percent, resets in turn.allowances:
            minutes = logged_minutes + (logged_minutes % 60 == 59)  # five hours are logged as 299 or 300 minutes
            key = minutes, times[turn] // SLICE_SECONDS
            peak = max(percent, latest[key][-1]) if key in latest else percent
            latest[key] = minutes, times[turn], percent, resets if resets and 0 < resets < _LAST_TIME else None, peak
    return list(latest.values())


def _spend(kind: SpendKind, sources: Samples, project: str | None) -> list[tuple[str, int, int, float | None]]:
    groups = sources.group(lambda one: (name,) if (name := spent_on(kind, one, project)) else None)
    masked = groups.group(lambda one: (short(one.stack[0]),))
    return [(one.stack[0], int(one.calls), int(one.carried), one.usd) for one in masked]


def _frames(sources: Samples, profile: Profile) -> list[Row]:
    """Whole commands and other arguments seldom recur, and are not kept."""
    masked = cache(lambda frame: Frame(frame.kind, short(frame.name)))

    def stack(one: Sample) -> tuple[Frame, ...]:
        frames = profile.stacks.by_segment(one)
        is_argument = one.block.call and frames[-1].kind in ("command", "target")
        return tuple(map(masked, frames[:-1] if is_argument else frames))

    return sources.group(stack).rows()
