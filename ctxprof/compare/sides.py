"""Reads each side of a comparison into the figures of its runs."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ctxprof import pipeline
from ctxprof.batch.unread import Unread, first_reason
from ctxprof.batch.workers import run_all
from ctxprof.errors import CtxprofError
from ctxprof.history.records import RunRecord, short
from ctxprof.model.gaps import Missing
from ctxprof.model.options import Options
from ctxprof.model.runs import crashed_attempts, runs
from ctxprof.model.samples import Row, Stack, source
from ctxprof.model.session import Thread
from ctxprof.profiles import Profile
from ctxprof.readers import UnansweredSessionError
from ctxprof.readers.discovery.lookup import locate
from ctxprof.readers.discovery.walk import find_transcripts


@dataclass(slots=True)
class RunFigures:
    run: RunRecord
    sources: list[Row]  # by segment, tool and target
    tools: list[Row]  # each tool's definition, calls and results
    stacks: list[Row]
    places: dict[tuple[str, ...], Stack]  # each source's stack
    findings: Counter[str]  # high and medium ones, by rule
    missing: Missing


@dataclass(slots=True)
class Side:
    name: str
    runs: list[RunFigures] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    unread: list[tuple[str, Unread]] = field(default_factory=list)

    @property
    def missing(self) -> Missing:
        return Missing.sum(one.missing for one in self.runs)


def read_sides(before: str, after: str, options: Options, *, jobs: int | None = None) -> tuple[Side, Side]:
    """Each is a folder of runs, or anything that names one session."""
    if before == after == "-":
        raise CtxprofError("only one side can be standard input")
    sides = Side(before), Side(after)
    tasks = [(side, file) for side in sides for file in _files(side.name)]
    in_order = "-" in (before, after)  # a worker has no standard input
    results = run_all(partial(_read, options), [file for _, file in tasks], jobs=1 if in_order else jobs)
    for (side, file), result in zip(tasks, results, strict=True):
        if isinstance(result, Unread):
            side.unread.append((file, result))
        else:
            side.runs += result
            side.files.append(file)
    for side in sides:
        if not side.runs:
            raise CtxprofError(first_reason(side.unread) if side.unread else f"{side.name}: no transcript found")
    return sides


def side_of(name: str, profile: Profile) -> Side:
    found = [_figures(profile.of_threads(threads)) for threads in runs(profile.session)]
    return Side(name, found + [_crashed(thread) for thread in crashed_attempts(profile.session)], [name])


def _files(name: str) -> list[str]:
    if name != "-" and Path(name).is_dir():
        return sorted(map(str, find_transcripts([name])))
    return [locate(name)]


def _read(options: Options, file: str) -> list[RunFigures] | Unread:
    try:
        return side_of(file, pipeline.profile(file, options)).runs
    except UnansweredSessionError as error:
        return list(map(_crashed, crashed_attempts(error.session))) or Unread.of(file, error)
    except Exception as error:
        return Unread.of(file, error)


def _figures(profile: Profile) -> RunFigures:
    sources = profile.samples.group(source).where(lambda one: one.carried or one.usd)
    return RunFigures(
        RunRecord.of(profile.session.threads, profile.counted_turns),
        sources.group(lambda one: tuple(map(short, one.stack))).rows(),
        sources.group(
            lambda one: (short(tool.name),) if (tool := one.block.call or one.block.definition) else None
        ).rows(),
        sources.group(profile.stacks.by_segment).rows(),
        {tuple(map(short, one.stack)): profile.stacks.by_segment(one) for one in sources},
        Counter(finding.rule for finding in profile.findings if finding.severity != "low"),
        profile.missing,
    )


def _crashed(thread: Thread) -> RunFigures:
    return RunFigures(RunRecord.of([thread], {}), [], [], [], {}, Counter(), Missing.of([]))
