"""The records of one Codex thread."""

from pathlib import Path

from ctxprof.model.kinds import Kind, ThreadKind
from ctxprof.model.prose import Prose
from ctxprof.model.session import Block, Call, Gap, Place, Session, Thread, Turn, Usage
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import blocks, fields, openai, overflow
from ctxprof.readers.content.blocks import Calls
from ctxprof.readers.content.usage import setting
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.codex import files, forks, items, readings
from ctxprof.readers.formats.codex.history import CodexHistory
from ctxprof.readers.formats.codex.launches import Launches
from ctxprof.readers.losses import lost, unpaired

_NOT_SENT = ("session_meta", "world_state", "inter_agent_communication_metadata")
_RUN_BY_CODEX = ("function_call", "custom_tool_call", "local_shell_call")
_OUTCOMES = ("exec_command_end", "patch_apply_end", "mcp_tool_call_end")


class Rollout:
    def __init__(self, meta: Json, written: float | None, at: Place, path: Path | None, session: Session) -> None:
        self.at = at
        self.header = files.header_of(meta)
        self.version = fields.name(meta.get("cli_version"))
        self.git = fields.mapping(meta.get("git"))
        self.agent_path = fields.name(meta.get("agent_path"))
        self.builder = ThreadBuilder(self.header.id or "main", _kind(meta), name=_name(meta))
        self.launches = Launches()
        self.title = Prose()
        self.last_stamp: object = written
        self._session = session
        self._skipped = session.skipped
        self._history = CodexHistory(self.builder)
        self._history.provider = fields.name(meta.get("model_provider"))
        if self._history.provider:
            session.behind_gateway = self._history.provider != "openai"
        inherits = meta.get("forked_from_id") or self.header.base or self.header.parent
        self._total = readings.RunningTotal(starts_at_zero=not inherits)
        self._run_by_api: set[Call] = set()  # no result is logged for these
        self._ordinal: int | None = None
        self._skips: list[Place] = []  # where the ordinals do
        self._replay = forks.Replay(meta, written, path, session.diagnostics)
        self._modifiers: tuple[str, ...] = ()
        self._readings: set[str] = set()
        self._logged_once: tuple[str, Turn] | None = (
            None  # the latest turn, while only one kind of record has its usage
        )
        self._prompt = items.system_prompt(meta)
        self._pin_prompt(at._replace(field="payload.base_instructions"))
        self.builder.pin("tool_definitions", items.extra_tools(meta, at._replace(field="payload.dynamic_tools")))

    def owns(self, meta: Json) -> bool:
        """Whether a later `session_meta` is an update or a replayed one, and not the start of a joined session."""
        id = fields.text(meta.get("id"))
        if self._replay.running and id in self._replay.ancestors:
            self._replay.ancestors.add(fields.text(meta.get("forked_from_id")))
            return True
        return id == self.header.id

    def count(self, record: Json, at: Place) -> None:
        """Newer versions number their records."""
        if type(ordinal := record.get("ordinal")) is int:
            if self._ordinal is not None and ordinal > self._ordinal + 1:
                self._skips.append(at)
            self._ordinal = ordinal

    def take(self, record: Json, at: Place) -> None:
        payload, replay = fields.mapping(record.get("payload")), self._replay
        self.last_stamp = record.get("timestamp") or self.last_stamp
        if replay.running:
            replay.follow(record, payload, at)
        self._take(record, payload, at, replay.running)

    def inherit(self, record: Json, at: Place) -> None:
        """A record of the file that this one's history starts in."""
        self._take(record, fields.mapping(record.get("payload")), at, inherited=True)

    def finish(self) -> Thread:
        self._history.close()
        thread = self.builder.finish()
        self._session.diagnostics += lost("the records are numbered, and some are not in the file", self._skips)
        self._session.diagnostics += unpaired(thread, self._run_by_api)
        return thread

    def _pin_prompt(self, at: Place) -> None:
        self.builder.pin("system", blocks.as_message(blocks.plain_text("system", self._prompt, at, Kind.SYSTEM_PROMPT)))

    def _decode(self, item: Json, at: Place, calls: Calls) -> list[Block] | None:
        """None for the system prompt, which newer models get as a message and not as `instructions` too."""
        found = items.decode(item, at, calls)
        text = found[0].text if item.get("role") == "developer" and len(found) == 1 else ""
        if text and (text == self._prompt or items.kinds_of(item) == ["model.base_instructions"]):
            self._prompt = text
            self._pin_prompt(at)
            return None
        return found

    def _take(self, record: Json, payload: Json, at: Place, inherited: bool) -> None:
        history, kind = self._history, record.get("type")
        if history.inherited and not inherited and payload.get("type") != "token_count":
            history.close()
        history.inherited = inherited
        if kind == "event_msg":
            self._event(record, payload, at)
        elif kind == "response_item":
            self._item(payload, self._time(record), at)
        elif kind == "turn_context":
            history.close()
            self._settings(payload)
        elif kind == "token_usage_record":
            self._usage_record(payload, record, at)
        elif kind == "compacted":
            self._compacted(payload, record, at)
        elif kind not in _NOT_SENT:
            self._skipped[fields.text(kind) or "no type"] += 1

    def _time(self, record: Json) -> float | None:
        return None if self._history.inherited else fields.seconds(record.get("timestamp"))

    def _item(self, item: Json, time: float | None, at: Place) -> None:
        found = self._decode(item, Place(at.file, at.line, at.message, "payload"), self.builder.calls)
        if found is None:
            return
        if not found:
            if (kind := fields.text(item.get("type"))) not in ("message", "ghost_snapshot"):
                self._skipped[f"response_item/{kind}"] += 1
        elif openai.is_model_output(item):
            self._history.output(found, time, at)
            if item.get("type") not in _RUN_BY_CODEX:
                self._run_by_api.update(block.call for block in found if block.call)
        else:
            self._history.input(found, time)
            if not self._history.inherited:
                self.launches.note(item, found)

    def _event(self, record: Json, event: Json, at: Place) -> None:
        history, kind = self._history, event.get("type")
        if kind == "token_count":
            self._token_count(record, event, at)
        elif kind in _OUTCOMES:
            items.note_outcome(event, self.builder.calls)
        elif kind == "item_completed":
            items.note_outcome(fields.mapping(event.get("item")), self.builder.calls)
        elif kind == "task_started":
            history.close()
            history.limit = fields.count(event.get("model_context_window")) or history.limit
            history.ready = self._time(record)
            self.builder.thread.stop_reason = None
        elif kind == "turn_aborted":
            history.close(failed=True)
            self.builder.thread.stop_reason = fields.word(event.get("reason")) or None
        elif kind in ("error", "task_complete") and not history.inherited:
            self._session.gaps += overflow.gaps(
                event if kind == "error" else event.get("error"), at, self.builder.thread
            )
        elif kind == "thread_rolled_back":
            history.roll_back(fields.count(event.get("num_turns")), at)
        elif kind == "thread_settings_applied":
            self._settings(fields.mapping(event.get("thread_settings")))
        elif kind == "thread_name_updated":
            self.title = Prose(fields.text(event.get("thread_name")))

    def _token_count(self, record: Json, event: Json, at: Place) -> None:
        history, thread, info = self._history, self.builder.thread, fields.mapping(event.get("info"))
        history.limit = fields.count(info.get("model_context_window")) or history.limit
        self._usage(
            "token_count", f"{self.header.id}:{forks.reading_key(info)}", info.get("last_token_usage"), record, at
        )
        if history.inherited:
            self._total.forget()
            return
        self._session.gaps += self._total.check(info, at, thread)
        limits = fields.mapping(event.get("rate_limits"))
        # Another limit id is the separate allowance of one model, which must not be compared with the plan's.
        is_the_plans = limits.get("limit_id") in (None, "codex") and (limits.get("primary") or limits.get("secondary"))
        used = readings.allowances(limits, self._time(record)) if is_the_plans else ()
        if used or limits.get("plan_type"):
            self._session.paid_by = "subscription"
        if used and thread.turns and not thread.turns[-1].allowances:
            thread.turns[-1].allowances = used

    def _settings(self, settings: Json) -> None:
        self._history.model = fields.name(settings.get("model")) or self._history.model
        if "service_tier" in settings:
            self._modifiers = setting("priority" if settings["service_tier"] == "fast" else settings["service_tier"])
        self._history.effort = fields.name(settings.get("effort") or settings.get("reasoning_effort"))

    def _usage(self, kind: str, id: str, logged: object, record: Json, at: Place) -> None:
        if id in self._readings:
            return
        self._readings.add(id)
        usage = openai.usage(fields.mapping(logged))
        if not usage.prompt:  # after a compaction, Codex logs its own estimate of the window
            return
        if self._history.inherited:
            self._history.inherit(usage)
        elif self._logged_once and self._logged_once[0] != kind and _same(self._logged_once[1].usage, usage):
            turn, self._logged_once = self._logged_once[1], None
            turn.limit = self._history.limit
            turn.id = id if kind == "token_usage_record" else turn.id
        else:
            usage.modifiers = tuple(dict.fromkeys(usage.modifiers + self._modifiers))
            self._total.add(fields.count(fields.mapping(logged).get("input_tokens")))
            self._logged_once = kind, self._history.usage(id, usage, self._time(record), at)

    def _usage_record(self, payload: Json, record: Json, at: Place) -> None:
        id = fields.name(payload.get("response_id")) or f"{self.header.id}:record-{len(self._readings)}"
        self._usage("token_usage_record", id, payload.get("usage"), record, at)

    def _compacted(self, payload: Json, record: Json, at: Place) -> None:
        latest = fields.mapping(payload.get("latest_token_usage_record"))
        if latest.get("response_id") and latest["response_id"] == payload.get("compaction_response_id"):
            self._usage_record(latest, record, at)  # a copy, which counts only if the record itself has not come
        self._history.close()
        if not self._history.inherited:
            self._note_compaction_call(payload, at)
        if type(payload.get("replacement_history")) is list:
            calls: Calls = {}
            new = [
                self._decode(item, at._replace(field=f"payload.replacement_history[{index}]"), calls) or []
                for index, item in enumerate(fields.mappings(payload["replacement_history"]))
            ]
        else:
            new = self._old_replacement(fields.text(payload.get("message")), at)
        for block in (block for item in new for block in item):
            if block.text and block.text == payload.get("message"):
                block.segment, block.kind = "system", Kind.SUMMARY
        self._history.replace(new, at)
        self._history.ready = self._time(record)

    def _note_compaction_call(self, payload: Json, at: Place) -> None:
        """It is the latest turn if the record names that, or holds its reply. Otherwise it is not logged."""
        thread, summary = self.builder.thread, fields.text(payload.get("message"))
        if not thread.turns:
            return
        turn, reply = thread.turns[-1], thread.blocks[-1] if thread.blocks else None
        wrote_it = reply and reply.turn is not None and reply.kind is Kind.REPLY and summary.endswith(reply.text)
        if wrote_it or (turn.id and turn.id == payload.get("compaction_response_id")):
            turn.compacts = True
            # A change of model sets off a compaction by the old one, which is logged under the name of the new.
            turn.model = thread.turns[-2].model if len(thread.turns) > 1 else turn.model
        else:
            size = turn.usage.prompt + turn.usage.output if turn.usage else 0
            self._session.gaps.append(Gap("side_calls", at, tokens=size, thread=thread))
            self._total.forget()

    def _old_replacement(self, summary: str, at: Place) -> list[list[Block]]:
        """Early versions log only the summary. They keep the opening context and the user's messages too."""
        kept = [
            [block]
            for block in self.builder.history()
            if block.segment == "user" or block.kind in (Kind.ENVIRONMENT, Kind.INSTRUCTIONS)
        ]
        return [*kept, blocks.as_message([Block("system", summary, at, Kind.SUMMARY)])]


def _same(one: Usage | None, other: Usage) -> bool:
    return one is not None and (one.prompt, one.output) == (other.prompt, other.output)


def _kind(meta: Json) -> ThreadKind:
    if subagent := fields.mapping(meta.get("source")).get("subagent"):
        if subagent == "compact":
            return "compaction"
        return "subagent" if subagent == "review" or "thread_spawn" in fields.mapping(subagent) else "side call"
    return "fork" if meta.get("forked_from_id") else "main"


def _name(meta: Json) -> str:
    subagent = fields.mapping(meta.get("source")).get("subagent")
    names = [fields.text(meta.get("agent_path") or meta.get("agent_role")), fields.text(meta.get("agent_nickname"))]
    kind = fields.text(subagent) or fields.text(fields.mapping(subagent).get("other"))
    return " ".join(filter(None, names)) or kind
