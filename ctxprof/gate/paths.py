"""Runs the gate on files and folders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ctxprof import pipeline
from ctxprof.batch.unread import Unread
from ctxprof.batch.workers import run_all
from ctxprof.errors import CtxprofError
from ctxprof.gate import baseline as baselines
from ctxprof.gate.baseline import Sizes
from ctxprof.gate.session import allow_for, crashes, gaps_in, limit_checks
from ctxprof.gate.verdict import Judgement, Outcome, Problem
from ctxprof.model.gaps import Missing
from ctxprof.model.limits import Limits
from ctxprof.model.options import Options
from ctxprof.model.runs import runs
from ctxprof.model.session import Gap, Place
from ctxprof.privacy import excerpt
from ctxprof.profiles import Profile
from ctxprof.readers.discovery.lookup import locate
from ctxprof.readers.discovery.walk import find_transcripts
from ctxprof.readers.files.database import is_database
from ctxprof.units import plural


@dataclass(slots=True)
class _Input:
    file: str
    name: str  # its name in a baseline
    folder: str | None = None  # the argument that it was found under


@dataclass(slots=True)
class _GatedRun:
    judgement: Judgement
    name: str
    sizes: Sizes | None = None
    files: Sequence[str] = ()
    gaps: Sequence[Gap] = ()  # those that could change its sizes


def check_paths(
    paths: Sequence[str],
    options: Options,
    limits: Limits,
    *,
    baseline: str | None = None,
    save_baseline: str | None = None,
    jobs: int | None = None,
) -> Outcome:
    """Judge each session by itself. With `save_baseline`, its sizes are written there and growth is not judged."""
    if not save_baseline and not baseline:
        if limits.max_growth is not None:
            raise CtxprofError("--max-growth needs --baseline FILE; make one with --save-baseline")
        if limits == Limits():
            raise CtxprofError("no limit given; add one such as --max-waste 25%, or set it in ctxprof.toml")
    pipeline.check_rule_names(options)
    before = baselines.load(baseline) if baseline and not save_baseline else None
    outcome, judged = _judge_all(paths, options, limits, jobs)
    if save_baseline:
        _save(outcome, judged, save_baseline)
    elif before:
        _judge_growth(outcome, judged, before, limits.max_growth)
    return outcome


def _judge_all(
    paths: Sequence[str], options: Options, limits: Limits, jobs: int | None
) -> tuple[Outcome, list[_GatedRun]]:
    inputs = _inputs(paths)
    in_order = any(one.file == "-" for one in inputs)  # a worker has no standard input
    results = run_all(partial(_judge_file, options, limits), inputs, jobs=1 if in_order else jobs)
    judged, notes, used = list[_GatedRun](), [], set()
    for given, result in zip(inputs, results, strict=True):
        if isinstance(result, Unread):
            notes.append(f"skipped {given.file}: {result.reason}")
        else:
            judged += result
            used.add(given.folder)
    outcome = Outcome([one.judgement for one in judged], notes)
    outcome.files = [file for one in judged for file in one.files or [one.judgement.name]]
    for folder in filter(_holds_many, paths):
        if folder not in used:
            outcome.judgements.append(Judgement(folder, problems=[Problem("no transcript found", Place(folder))]))
    return outcome, judged


def _holds_many(path: str) -> bool:
    return _is_folder(path) or is_database(path)


def _is_folder(path: str) -> bool:
    return path not in ("-", "") and Path(path).is_dir()


def _inputs(paths: Sequence[str]) -> list[_Input]:
    inputs = []
    for path in dict.fromkeys(paths):
        if _is_folder(path):
            found = sorted(find_transcripts([path]))
            inputs += [_Input(str(file), file.relative_to(path).as_posix(), path) for file in found]
        elif is_database(path):
            inputs += [_Input(str(one), one.name, path) for one in find_transcripts([path])]
        else:
            file = locate(path)
            inputs.append(_Input(file, Path(file).name))
    taken = Counter(one.name for one in inputs)
    return [replace(one, name=Path(one.file).as_posix()) if taken[one.name] > 1 else one for one in inputs]


def _judge_file(options: Options, limits: Limits, given: _Input) -> list[_GatedRun] | Unread:
    """One for each run in the file; or why it is skipped, if it only happens to lie among the transcripts."""
    try:
        return _judge_runs(pipeline.profile(given.file, options), limits, given)
    except Exception as error:  # even a fault of ctxprof's own must not exit as an exceeded limit does
        why = Unread.of(given.file, error)
        if given.folder and why.kind == "other":
            return why
        return [_GatedRun(Judgement(given.file, problems=[Problem(why.reason, Place(given.file))]), given.name)]


def _judge_runs(whole: Profile, limits: Limits, given: _Input) -> list[_GatedRun]:
    session, groups, judged = whole.session, runs(whole.session), []
    for threads in groups:
        run, lead = whole.of_threads(threads), threads[0]
        judgement = Judgement(session.file, limit_checks(run, limits), run=lead.id if len(groups) > 1 else None)
        name = excerpt(lead.scenario or given.name, 300)
        gaps = [replace(gap, thread=None) for gap in gaps_in(run, "peak")]
        judged.append(_GatedRun(judgement, name, baselines.sizes_of(run), session.files, gaps))
    judged[0].judgement.problems = crashes(session)
    return judged


def _by_name(judged: list[_GatedRun]) -> dict[str, list[_GatedRun]]:
    groups: dict[str, list[_GatedRun]] = {}
    for one in judged:
        if one.sizes:
            groups.setdefault(one.name, []).append(one)
    return groups


def _mean(group: list[_GatedRun]) -> Sizes:
    return baselines.mean_of([one.sizes for one in group if one.sizes])


def _save(outcome: Outcome, judged: list[_GatedRun], path: str) -> None:
    for one in judged:
        if one.gaps:
            why = "; ".join(Missing.of(one.gaps).sentences(remedies=True))
            one.judgement.problems.append(Problem(f"a part of a session is no baseline: {why}", one.gaps[0].at))
    if any(judgement.problems for judgement in outcome.judgements):
        outcome.notes.append("the baseline was not saved, because not every transcript could be read in full")
        return
    baselines.save(path, {name: _mean(group) for name, group in _by_name(judged).items()}, outcome.files)
    outcome.notes.append(f"saved the baseline of {plural(len(judged), 'session')} to {path}")


def _judge_growth(outcome: Outcome, judged: list[_GatedRun], before: dict[str, Sizes], limit: float | None) -> None:
    groups = _by_name(judged)
    if groups and not groups.keys() & before.keys():
        # Agents give every run a new file name.
        if len(groups) > 1 or len(before) > 1:
            outcome.notes.append("no name matches the baseline, so the means over all sessions are compared")
        groups = {"all": [one for group in groups.values() for one in group]}
        entries, before = len(before), {"all": baselines.mean_of(list(before.values()))}
        outcome.judgements += _lost_runs(groups["all"], entries, before["all"], limit)
    for name, group in groups.items():
        gaps = [gap for one in group for gap in one.gaps]
        checks = [allow_for(check, gaps) for check in baselines.growth_checks(_mean(group), before.get(name), limit)]
        if len(group) == 1:
            group[0].judgement.checks += checks
        else:
            outcome.judgements.append(Judgement(f"{name} (mean of {len(group):,} sessions)", checks, is_mean=True))
    for name in sorted(before.keys() - groups.keys()):
        gone = Problem("it is in the baseline, but has no run now; run it, or save the baseline again", Place(name))
        outcome.judgements.append(Judgement(name, problems=[gone]))


def _lost_runs(group: list[_GatedRun], entries: int, before: Sizes, limit: float | None) -> list[Judgement]:
    """Fewer runs may be a smaller sample of one task. But if their mean is far lower, the large ones may be gone."""
    least = before.input_tokens * (1 - (baselines.DEFAULT_GROWTH if limit is None else limit))
    if len(group) >= entries or _mean(group).input_tokens >= least:
        return []
    counts = f"{plural(len(group), 'run')} now, but {entries:,} in the baseline, and a far lower mean"
    return [Judgement("all", problems=[Problem(f"{counts}; run them all, or save the baseline again", Place("all"))])]
