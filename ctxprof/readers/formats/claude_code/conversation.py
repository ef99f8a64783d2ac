"""Decodes the records of one conversation."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Call, Compaction, Place, Thread
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import anthropic, blocks, fields
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.claude_code import attachments
from ctxprof.readers.formats.claude_code.history import History, Role
from ctxprof.readers.formats.claude_code.prefix import Prefix
from ctxprof.readers.formats.claude_code.subagents import Delegations, Origin

_PLAN_IN_THE_CALL = re.compile(r"1\..*|2\.0\.([0-4]?\d|50)")  # versions
_IN_FILE_ORDER = ""  # the parent of a record that names none, as in the stream output


@dataclass
class Shared:
    """What the conversations of a session have in common."""

    skipped: Counter[str]
    responses: set[str] = field(default_factory=set)
    shapes: dict[str, tuple[Json, Place]] = field(default_factory=dict)
    shape_of_request: dict[str, str] = field(default_factory=dict)
    delegations: Delegations = field(default_factory=Delegations)


class Conversation:
    def __init__(self, shared: Shared, origin: Origin | None) -> None:
        self.origin = origin  # None for a main conversation
        self._shared = shared
        self._builder = ThreadBuilder("main")
        self.history = History(self._builder)
        self._prefix = Prefix(self._builder)
        self._turns: dict[str, int] = {}  # by response id
        self._turns_by_request: dict[str | None, int] = {}
        self._lines: dict[object, str] = {}  # uuids, by response and content or by the call answered
        self._preserved: list[str] = []  # kept by a compaction, to follow its summary

    def knows(self, *uuids: object) -> bool:
        return any(uuid and uuid in self.history.entries for uuid in uuids)

    def take(self, kind: str, record: Json, at: Place) -> None:
        uuid, parent = fields.text(record.get("uuid")), record.get("parentUuid", _IN_FILE_ORDER)
        if kind == "assistant":
            self._assistant(record, uuid, parent, at)
        elif uuid and uuid in self.history.entries:
            return  # resuming and branching write records again
        elif kind == "user":
            self._user(record, uuid, parent, at)
        elif kind == "attachment":
            self._attachment(record, uuid, parent, at)
        elif kind == "system":
            self._system(record, uuid, parent, at)
        elif kind == "content-replacement":
            self._replace_results(record, at)
        elif kind == "result":
            self._builder.thread.stop_reason = fields.name(record.get("subtype"))
        if uuid:
            self.history.pass_over(uuid, parent)

    def _assistant(self, record: Json, uuid: str, parent: object, at: Place) -> None:
        message, thread = record["message"], self._builder.thread
        if message.get("model") == "<synthetic>":  # written by the client, with no request behind it
            if record.get("isApiErrorMessage") or record.get("error"):
                thread.stop_reason = anthropic.flatten(message.get("content"))[0] or "error"
            return
        id = fields.text(message.get("id")) or uuid
        index = self._turns.get(id)
        inherited = index is None and (id in self._shared.responses or "forkedFrom" in record)
        if index is not None:
            self._update(index, message, record)
        if (first_copy := self._first_copy(id, message["content"], uuid)) is not None:
            self.history.pass_over(uuid, first_copy)
            return
        time = fields.seconds(record.get("timestamp"))
        output = anthropic.message_blocks("assistant", message["content"], at, self._builder.calls, "message.content")
        if output and output[-1].name == "ExitPlanMode":
            _leave_out_plan(output[-1], fields.text(record.get("version")))
        if inherited:
            self.history.add(uuid, parent, "output", output, time)
            return
        if index is None:
            turn = anthropic.response_turn(message, at)
            turn.ended, turn.output_final = time, _is_final(message, record)
            self._before_request(record)
            index = self.history.respond(uuid, parent, turn, blocks.as_message(output))
            thread.stop_reason = None
            self._turns_by_request[fields.name(record.get("requestId"))] = index
            if id:
                self._turns[id] = index
                self._shared.responses.add(id)
        else:
            thread.turns[index].ended = time or thread.turns[index].ended
            self.history.add(uuid, parent, "output", output, time, index)
        self._shared.delegations.note_calls(output, thread)

    def _first_copy(self, response_id: str, content: object, uuid: str) -> str | None:
        """The uuid of an earlier line with the same content. Resuming and branching write lines again."""
        part = fields.mapping(content[-1]) if type(content) is list and content else {"text": content}
        key = (response_id, part.get("id") or part.get("signature") or part.get("text") or part.get("thinking") or uuid)
        if key in self._lines and response_id:
            return self._lines[key]
        self._lines[key] = uuid
        return None

    def _update(self, index: int, message: Json, record: Json) -> None:
        """Each line of a response repeats its usage, with the output counted so far."""
        turn = self._builder.thread.turns[index]
        logged = fields.count(fields.mapping(message.get("usage")).get("output_tokens"))
        if not turn.usage or logged > turn.usage.output:
            anthropic.read_usage(turn, message)
        turn.stop_reason = fields.name(message.get("stop_reason")) or turn.stop_reason
        turn.output_final = turn.output_final or _is_final(message, record)

    def _before_request(self, record: Json) -> None:
        shared = self._shared
        if "requestRef" in record and (
            shape := shared.shapes.get(shared.shape_of_request.get(record["requestRef"], ""))
        ):
            self._prefix.use_shape(*shape)
        self._send_preserved()
        self._prefix.add_loaded_tools()

    def _user(self, record: Json, uuid: str, parent: object, at: Place) -> None:
        content = record["message"]["content"]
        if answered := self._answered_call(content):
            if (first_copy := self._lines.get(answered)) is not None:
                self.history.pass_over(uuid, first_copy)
                return
            self._lines[answered] = uuid
        found = anthropic.message_blocks("user", content, at, self._builder.calls, "message.content")
        kind: Role = "injected"
        for block in found:
            if block.call:
                kind = "result"
                outcome = record.get("toolUseResult") or record.get("tool_use_result")
                self._shared.delegations.note_result(block.call, block, fields.mapping(outcome))
                if block.text.startswith('{"type":"tool_reference"'):
                    self._prefix.note_loaded(content)
            elif block.segment == "user" and (injected := _injected_kind(record)):
                block.segment, block.kind = "system", injected
            elif block.segment == "user" and kind != "result":
                kind = "prompt"
            elif block.kind is Kind.NOTIFICATION:
                self._shared.delegations.note_notification(block)
        # Results of parallel calls have a line each, yet go out as one message.
        found = found if kind == "result" else blocks.as_message(found)
        self.history.add(uuid, parent, kind, found, fields.seconds(record.get("timestamp")))
        if record.get("isCompactSummary"):
            self._send_preserved()

    def _answered_call(self, content: object) -> Call | None:
        part = fields.mapping(content[0]) if type(content) is list and content else {}
        return self._builder.calls.get(part.get("tool_use_id", ""))

    def _attachment(self, record: Json, uuid: str, parent: object, at: Place) -> None:
        attachment = record["attachment"]
        kind = attachment["type"]
        if kind == "prompt_snapshot":
            self._prefix.use_snapshot(attachment, at)
        elif kind == "deferred_tools_record":
            self._prefix.note_deferred(attachment.get("entries"), at)
        elif kind == "thinking_drop":
            # It may be written before or after the response that it is about.
            thread = self._builder.thread
            turn = self._turns_by_request.get(fields.text(attachment.get("requestId")), len(thread.turns))
            dropped = fields.count(fields.mapping(attachment.get("newlyDropped")).get("blockCount"))
            thread.compactions.append(Compaction(turn, "thinking", at, dropped))
        elif (found := attachments.sent_blocks(record, at)) is None:
            self._shared.skipped[f"attachment/{kind}"] += 1
        elif found:
            for block in found:
                if block.kind is Kind.NOTIFICATION:
                    self._shared.delegations.note_notification(block)
            self.history.add(uuid, parent, "injected", found, fields.seconds(record.get("timestamp")))

    def _system(self, record: Json, uuid: str, parent: object, at: Place) -> None:
        subtype = record.get("subtype")
        if subtype == "compact_boundary":
            details = fields.mapping(record.get("compactMetadata") or record.get("compact_metadata"))
            segment = fields.mapping(details.get("preservedSegment"))
            listed = fields.mapping(details.get("preservedMessages")).get("uuids")
            kept = listed or self.history.chain(segment.get("headUuid"), segment.get("tailUuid"))
            self._preserved = [uuid for uuid in kept if type(uuid) is str]
            self.history.compact(uuid, at)
        elif subtype == "microcompact_boundary":
            details = fields.mapping(record.get("microcompactMetadata"))
            calls = [self._builder.calls.get(id) for id in details.get("compactedToolIds") or ()]
            self._builder.drop(call.result for call in calls if call and call.result)
            self._builder.note("partial", at)
        elif subtype == "local_command":
            found = blocks.plain_text("system", fields.text(record.get("content")), at, Kind.COMMAND_OUTPUT)
            self.history.add(uuid, parent, "injected", found, fields.seconds(record.get("timestamp")))
        elif subtype == "init" and type(record.get("tools")) is list:
            self._builder.thread.tool_names = [name for name in record["tools"] if type(name) is str]

    def _replace_results(self, record: Json, at: Place) -> None:
        for change in fields.mappings(record.get("replacements")):
            call = self._builder.calls.get(fields.text(change.get("toolUseId")))
            if change.get("kind") == "tool-result" and call and call.result:
                stand_in = replace(call.result, text=fields.text(change.get("replacement")), at=at, images=())
                stand_in.copied = True
                self._builder.drop([call.result])
                self._builder.add([stand_in])
                self._builder.note("partial", at)

    def _send_preserved(self) -> None:
        if self._preserved:
            self.history.keep(self._preserved)
            self._preserved = []

    def finish(self) -> Thread:
        self.history.settle()
        return self._builder.finish()


def _is_final(message: Json, record: Json) -> bool:
    """Many versions log a response before it ends, and the stream output always does."""
    return bool(message.get("stop_reason")) and "parent_tool_use_id" not in record


def _leave_out_plan(block: Block, version: str) -> None:
    """Since plans are kept in files, the client copies the plan into the logged call. The model never sees that."""
    if block.call and not _PLAN_IN_THE_CALL.fullmatch(version):
        sent = {key: value for key, value in block.call.arguments.items() if key not in ("plan", "planFilePath")}
        block.call.arguments, block.text = sent, blocks.arguments_text(sent)


def _injected_kind(record: Json) -> Kind | None:
    if record.get("isCompactSummary"):
        return Kind.SUMMARY
    if fields.mapping(record.get("origin")).get("kind") not in (None, "human"):
        return Kind.NOTIFICATION
    return Kind.INJECTED if record.get("isMeta") or record.get("isSynthetic") else None
