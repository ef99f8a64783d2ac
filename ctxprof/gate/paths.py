"""Runs the gate on files and folders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ctxprof import pipeline
from ctxprof.errors import CtxprofError
from ctxprof.gate import baseline as baselines
from ctxprof.gate.baseline import Sizes
from ctxprof.gate.runs import split_into_runs
from ctxprof.gate.session import limit_checks, lost_records
from ctxprof.gate.verdict import Judgement, Outcome, Problem
from ctxprof.history.records import Unread
from ctxprof.history.summarise import unread
from ctxprof.history.workers import run_all
from ctxprof.model.limits import Limits
from ctxprof.model.options import Options
from ctxprof.model.session import Place
from ctxprof.privacy import excerpt
from ctxprof.readers.discovery.lookup import locate
from ctxprof.readers.discovery.walk import find_transcripts
from ctxprof.readers.files.source import Source
from ctxprof.units import plural


@dataclass(slots=True)
class _Input:
    file: str
    name: str  # its name in a baseline
    folder: str | None = None  # the argument that it was found under


@dataclass(slots=True)
class _Judged:
    judgement: Judgement
    name: str
    sizes: Sizes | None = None
    files: Sequence[str] = ()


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
    before = baselines.load(baseline) if baseline and not save_baseline else None
    inputs = _inputs(paths)
    in_order = any(one.file == "-" for one in inputs)  # a worker has no standard input
    results = dict(run_all(partial(_judge_file, options, limits), inputs, jobs=1 if in_order else jobs))
    judged = [one for index in range(len(inputs)) for one in results[index]]
    outcome = Outcome([one.judgement for one in judged])
    outcome.files = [file for one in judged for file in one.files or [one.judgement.name]]
    outcome.notes += [f"skipped {one.file}: not a transcript" for n, one in enumerate(inputs) if not results[n]]
    used = {one.folder for n, one in enumerate(inputs) if results[n]}
    for folder in filter(_is_folder, paths):
        if folder not in used:
            outcome.judgements.append(Judgement(folder, problems=[Problem("no transcript found", Place(folder))]))
    if save_baseline:
        _save(outcome, judged, save_baseline)
    elif before:
        _judge_growth(outcome, judged, before, limits.max_growth)
    return outcome


def _is_folder(path: str) -> bool:
    return path not in ("-", "") and Path(path).is_dir()


def _inputs(paths: Sequence[str]) -> list[_Input]:
    inputs = []
    for path in dict.fromkeys(paths):
        if _is_folder(path):
            found = sorted(find_transcripts([path]))
            inputs += [_Input(str(file), file.relative_to(path).as_posix(), path) for file in found]
        else:
            file = locate(path)
            inputs.append(_Input(file, Path(file).name))
    taken = Counter(one.name for one in inputs)
    return [replace(one, name=Path(one.file).as_posix()) if taken[one.name] > 1 else one for one in inputs]


def _judge_file(options: Options, limits: Limits, given: _Input) -> list[_Judged]:
    """One for each run in the file; none if the file only happens to lie among the transcripts."""
    try:
        profile = pipeline.profile(given.file, options)
    except Exception as error:  # even a fault of ctxprof's own must not exit as an exceeded limit does
        why = unread(given.file, error)
        if given.folder and _is_other_document(given.file, why):
            return []
        return [_Judged(Judgement(given.file, problems=[Problem(why.reason, Place(given.file))]), given.name)]
    runs, judged = split_into_runs(profile), []
    for run in runs:
        session, root = run.session, run.session.threads[0]
        judgement = Judgement(session.file, limit_checks(run, limits), run=root.id if len(runs) > 1 else None)
        name = excerpt(root.scenario or given.name, 300)
        judged.append(_Judged(judgement, name, baselines.sizes_of(run), session.files))
    judged[0].judgement.problems = lost_records(profile)
    return judged


def _is_other_document(file: str, why: Unread) -> bool:
    """Whether it is sound JSON of another kind, such as a tool list or a log. A `.jsonl` may be a run that crashed."""
    if ".jsonl" in Path(file).name.lower() or "known format" not in why.reason:
        return False
    source = Source.open(file)
    return not source.diagnostics and not any("messages" in record for record in source.head)


def _by_name(judged: list[_Judged]) -> dict[str, list[_Judged]]:
    groups: dict[str, list[_Judged]] = {}
    for one in judged:
        if one.sizes:
            groups.setdefault(one.name, []).append(one)
    return groups


def _mean(group: list[_Judged]) -> Sizes:
    return baselines.mean_of([one.sizes for one in group if one.sizes])


def _save(outcome: Outcome, judged: list[_Judged], path: str) -> None:
    if any(judgement.problems for judgement in outcome.judgements):
        outcome.notes.append("the baseline was not saved, because not every transcript could be read in full")
        return
    baselines.save(path, {name: _mean(group) for name, group in _by_name(judged).items()}, outcome.files)
    outcome.notes.append(f"saved the baseline of {plural(len(judged), 'session')} to {path}")


def _judge_growth(outcome: Outcome, judged: list[_Judged], before: dict[str, Sizes], limit: float | None) -> None:
    groups = _by_name(judged)
    if groups and not groups.keys() & before.keys():
        # Agents give every run a new file name.
        if len(groups) > 1 or len(before) > 1:
            outcome.notes.append("no name matches the baseline, so the means over all sessions are compared")
        groups = {"all": [one for group in groups.values() for one in group]}
        before = {"all": baselines.mean_of(list(before.values()))}
    for name, group in groups.items():
        checks = baselines.growth_checks(_mean(group), before.get(name), limit)
        if len(group) == 1:
            group[0].judgement.checks += checks
        else:
            outcome.judgements.append(Judgement(f"{name} (mean of {len(group):,} sessions)", checks, is_mean=True))
    if missing := sorted(before.keys() - groups.keys()):
        outcome.notes.append(f"in the baseline, but not checked now: {excerpt(', '.join(missing), 200)}")
