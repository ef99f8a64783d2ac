"""A scan with stand-ins for its names. It is made anew, field by field, so that no output can show what is left out."""

from dataclasses import replace
from datetime import date

from ctxprof.history.days import Days
from ctxprof.history.filters import midnight
from ctxprof.history.groups import Group, project_namer
from ctxprof.history.habits import Habit
from ctxprof.history.merge import Scan
from ctxprof.history.policy import PolicyLine
from ctxprof.history.records import Lessons, RunRecord, SpendKind, Summary, encode
from ctxprof.history.scenarios import Outcomes
from ctxprof.history.selection import Entry
from ctxprof.model.samples import Samples
from ctxprof.render.disclosure import StandIns
from ctxprof.rules import named


def anonymized(scan: Scan) -> Scan:
    """Numbers and days stay, and so do the public names of agents, models, tools and servers."""
    return _Hider(scan).scan()


class _Hider:
    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._names = StandIns()
        self._usual = project_namer()
        self._entries = {entry.path: self._entry(entry) for entry in scan.sessions}

    def scan(self) -> Scan:
        scan, names, entries = self._scan, self._names, self._entries
        selection = replace(
            scan.selection,
            entries=list(entries.values()),
            unread=[(names.of(path, "unread file"), why.without_reason()) for path, why in scan.selection.unread],
        )
        return Scan(
            selection,
            selection.entries,
            scan.ranking,
            scan.group_by,
            scan.totals,
            scan.missing,
            segments=scan.segments,
            groups=list(map(self._group, scan.groups)),
            outcomes=self._outcomes(scan.outcomes),
            spend={
                kind: [
                    one._replace(name=self._spent(kind, one.name), example=entries[one.example.path]) for one in rows
                ]
                for kind, rows in scan.spend.items()
            },
            spend_names=scan.spend_names,
            habits=list(map(self._habit, scan.habits)),
            policies=[
                one._replace(agent=self._agent(one.agent), lines=list(map(self._line, one.lines)))
                for one in scan.policies
            ],
            findings=[one._replace(example=entries[one.example.path]) for one in scan.findings],
            limits=[
                replace(one, agent=self._agent(one.agent), time=_day(one.time) or 0, resets=None) for one in scan.limits
            ],
            days=scan.days and self._days(scan.days),
            unpriced_models=[names.unless_public(model, "model") for model in scan.unpriced_models],
            sample=[(entries[entry.path], self._run(run)) for entry, run in scan.sample],
            samples=Samples(replace(one, stack=tuple(map(names.frame, one.stack))) for one in scan.samples),
            is_anonymous=True,
        )

    def _entry(self, entry: Entry) -> Entry:
        summary = entry.summary
        hidden = Summary(
            file="",
            agent=self._agent(summary.agent),
            id=None,
            project=self._project(summary.project),
            started=_day(summary.started),
            ended=_day(summary.ended),
            high_findings=summary.high_findings,
            medium_findings=summary.medium_findings,
            remote=None,
            title_at=None,
            missing=summary.missing,
            totals=summary.totals,
            request_keys=b"",
            details=b"",
            lessons=summary.lessons and _segments_only(summary.unpacked_lessons()),
        )
        return Entry(self._names.of(entry.path, "session"), hidden, entry.cut)

    def _agent(self, name: str) -> str:
        return self._names.unless_public(name, "agent")

    def _project(self, path: str | None) -> str | None:
        return path and self._names.of(self._usual(path) or "", "project")

    def _label(self, kind: str, name: str | None) -> str | None:
        if not name or kind in ("day", "week"):
            return name
        if kind in ("agent", "model"):
            return self._names.unless_public(name, kind)
        return self._project(name) if kind == "project" else self._names.of(name, kind)

    def _group(self, group: Group) -> Group:
        return replace(
            group,
            name=self._label(self._scan.group_by or "", group.name),
            repository=self._label("repository", group.repository),
            outcomes=self._outcomes(group.outcomes),
        )

    def _days(self, days: Days) -> Days:
        sums = {
            split: {(self._label(split, name) or "", day): row for (name, day), row in rows.items()}
            for split, rows in days.sums.items()
        }
        return replace(days, sums=sums)

    def _spent(self, kind: SpendKind, name: str) -> str:
        return (self._names.unless_public if kind in ("tools", "servers") else self._names.of)(name, kind[:-1])

    def _habit(self, habit: Habit) -> Habit:
        """An action may name files, servers and skills, and the rule's own fix does not."""
        example = habit.example and self._entries[habit.example.path]
        fix = named(habit.rule)[0].fix
        return replace(habit, agent=self._agent(habit.agent), action=fix, example=example, is_policy=True)

    def _line(self, line: PolicyLine) -> PolicyLine:
        line = line._replace(example=self._entries[line.example.path])
        return line._replace(text="(the names of what was never used)", action="") if line.holds_names else line

    def _stop_reason(self, reason: str) -> str:
        return reason if reason.isidentifier() else self._names.of(reason, "reason")

    def _outcomes(self, outcomes: Outcomes | None) -> Outcomes | None:
        return outcomes and replace(
            outcomes, stop_reasons={self._stop_reason(reason): count for reason, count in outcomes.stop_reasons.items()}
        )

    def _run(self, run: RunRecord) -> RunRecord:
        reason = run.stop_reason and self._stop_reason(run.stop_reason)
        return run._replace(
            id=self._names.of(run.id, "run"), scenario=self._label("scenario", run.scenario), stop_reason=reason
        )


def _segments_only(lessons: Lessons) -> bytes:
    return encode({"segments": lessons["segments"], "segment_costs": lessons["segment_costs"]})


def _day(moment: float | None) -> float | None:
    return moment and midnight(date.fromtimestamp(moment))
