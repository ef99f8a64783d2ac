"""Codex rollouts, with those of their subagents."""

from collections.abc import Callable
from pathlib import Path

from ctxprof.model.session import Diagnostic, Place, Session, Thread
from ctxprof.readers.content import fields
from ctxprof.readers.files import related
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.codex import files
from ctxprof.readers.formats.codex.rollout import Rollout
from ctxprof.readers.losses import answers, cut_short, outlived

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context")


def matches(head: list[Json]) -> bool:
    return any(record.get("type") in _ENVELOPES and type(record.get("payload")) is dict for record in head)


def read(source: Source) -> Session:
    session = Session(source.name, agent="codex")
    main = _File(source, session, source.path)
    source.feed(main.take)
    rollouts = main.rollouts
    joined = {rollout.header.id for rollout in rollouts}
    for path in related.paths(source, files.subagents):
        child = _File(source, session, path)
        related.feed(source, path, child.take)
        rollouts += [rollout for rollout in child.rollouts if rollout.header.id not in joined]
    if rollouts:
        first = rollouts[0]
        session.id, session.project, session.version = first.header.id or None, first.header.cwd, first.version
        session.title = first.title
        session.branch, session.remote = (fields.name(first.git.get(key)) for key in ("branch", "repository_url"))
    session.threads = _link(rollouts, session.diagnostics)
    return session


def _link(rollouts: list[Rollout], diagnostics: list[Diagnostic]) -> list[Thread]:
    """Give each subagent its parent, which comes before it, and the call that started it."""
    earlier: dict[str | None, Rollout] = {}
    for rollout in rollouts:
        thread = rollout.finish()
        if parent := earlier.get(rollout.header.parent):
            thread.parent, runs = parent.builder.thread, parent.launches.runs
            if run := runs.get(rollout.header.id) or runs.get(rollout.agent_path or ""):
                run.thread = run.thread or thread
                if run.status == "completed" and not answers(thread):
                    diagnostics += cut_short(rollout.at)
            elif thread.is_subagent and thread.turns:
                diagnostics += outlived(thread, fields.seconds(parent.last_stamp))
        earlier[rollout.header.id] = rollout
    return [rollout.builder.thread for rollout in rollouts]


class _File:
    """The rollouts in a file: one, unless someone joined several."""

    def __init__(self, source: Source, session: Session, path: Path | None) -> None:
        self.source, self.session, self.path = source, session, path
        self.rollouts: list[Rollout] = []

    def take(self, record: Json, at: Place) -> None:
        rollouts = self.rollouts
        if record.get("type") == "session_meta":
            meta = fields.mapping(record.get("payload"))
            if not rollouts or not rollouts[-1].owns(meta):
                rollouts.append(Rollout(meta, fields.seconds(record.get("timestamp")), at, self.path, self.session))
                if rollouts[-1].header.base:
                    self._read_bases(rollouts[-1], at)
            rollouts[-1].count(record, at)
            return
        if not rollouts:
            rollouts.append(Rollout({}, None, at, self.path, self.session))
        rollouts[-1].count(record, at)
        rollouts[-1].take(record, at)

    def _read_bases(self, rollout: Rollout, at: Place) -> None:
        bases = files.bases(self.path, rollout.header) if self.path else []
        oldest = files.header(bases[-1][0]) if bases else rollout.header
        if oldest and oldest.base:
            text = "the history starts in a rollout that was not found, so that part is unlogged"
            self.source.report(Diagnostic("missing", text, at))
        for path, end in reversed(bases):
            related.feed(self.source, path, _up_to(end, rollout.inherit))


def _up_to(end: int, handle: Callable[[Json, Place], None]) -> Callable[[Json, Place], None]:
    def take(record: Json, at: Place) -> None:
        if files.ordinal(record, at.line) < end:
            handle(record, at)

    return take
