"""Decodes the records of one conversation."""

import re
from dataclasses import dataclass, field, replace

from ctxprof.errors import MalformedRecordError
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Compaction, Place, Session, Thread, Turn
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import anthropic, blocks, fields, overflow
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.claude_code import attachments, authors, losses, printout, records
from ctxprof.readers.formats.claude_code.account import Account
from ctxprof.readers.formats.claude_code.errands import Errands
from ctxprof.readers.formats.claude_code.files import Origin
from ctxprof.readers.formats.claude_code.history import ClaudeHistory, Role
from ctxprof.readers.formats.claude_code.prefix import ClaudePrefix
from ctxprof.readers.formats.claude_code.responses import Responses
from ctxprof.readers.formats.claude_code.subagents import Delegations

_PLAN_LIMIT = re.compile(r"\blimit\b.{0,20}\bresets\b|Claude AI usage limit")  # a key's limits have no such time
_IN_FILE_ORDER = ""  # the parent of a record that names none, as in the stream output


@dataclass
class Shared:
    """What the conversations of a session have in common."""

    session: Session
    account: Account
    errands: Errands = field(default_factory=Errands)
    responses: Responses = field(default_factory=Responses)
    shapes: dict[str, tuple[Json, Place]] = field(default_factory=dict)
    shape_of_request: dict[str, str] = field(default_factory=dict)
    delegations: Delegations = field(default_factory=Delegations)

    def shape_of(self, response: Json) -> tuple[Json, Place] | None:
        return self.shapes.get(self.shape_of_request.get(fields.text(response.get("requestRef")), ""))


class ClaudeConversation:
    def __init__(self, shared: Shared, origin: Origin | None) -> None:
        self.origin = origin  # None for a main conversation
        self.is_errand = bool(origin and origin.errand)
        self.last_stamp: object = None
        self._shared = shared
        self._builder = ThreadBuilder("main")
        self.history = ClaudeHistory(self._builder)
        self._prefix = ClaudePrefix(self._builder)
        self._turns: dict[str, int] = {}  # by response id
        self._turns_by_request: dict[str | None, int] = {}
        self._lines: dict[object, str] = {}  # uuids, by response and content or by the call answered
        self._preserved: list[str] = []  # kept by a compaction, to follow its summary
        self._early: dict[str, tuple[Json, Place]] = {}  # results that were written before their calls
        self._after_input = True  # a user record came after the latest line of a response
        self._commands: dict[str, str] = {}  # slash commands, by uuid
        self._printout: printout.Printout | None = None
        self._summed_until = 0  # the turns that a stream's results have covered

    def knows(self, *uuids: object) -> bool:
        return any(uuid and type(uuid) is str and uuid in self.history.entries for uuid in uuids)

    def take(self, kind: str, record: Json, at: Place) -> None:
        uuid, parent = fields.text(record.get("uuid")), record.get("parentUuid", _IN_FILE_ORDER)
        self.last_stamp = record.get("timestamp") or self.last_stamp
        if kind == "assistant":
            self._assistant(record, uuid, parent, at)
        elif uuid and uuid in self.history.entries:
            return  # resuming and branching write records again
        elif kind == "user":
            call_id = records.answered_id(records.message_of(record))
            if self._is_early(call_id, parent):
                self._early[call_id] = record, at
                return
            self._user(record, call_id, uuid, parent, at)
        elif kind == "progress":
            if fields.mapping(record.get("data")).get("type") == "agent_progress":
                self._shared.delegations.note_progress(record.get("parentToolUseID"))
        elif kind == "attachment":
            self._attachment(record, uuid, parent, at)
        elif kind == "system":
            self._system(record, uuid, parent, at)
        elif kind == "content-replacement":
            self._replace_results(record, at)
        elif kind == "result":
            self._result(record, at)
        if uuid:
            self.history.pass_over(uuid, parent)

    def _assistant(self, record: Json, uuid: str, parent: object, at: Place) -> None:
        message, thread, responses = records.message_of(record), self._builder.thread, self._shared.responses
        if message.get("model") == "<synthetic>":  # written by the client, with no request behind it
            self._note_error(record, message, at)
            return
        id = responses.identify(fields.text(message.get("id")) or uuid, record, message, after_input=self._after_input)
        index, self._after_input = self._turns.get(id), False
        if index is not None:
            _update(thread.turns[index], message, record)
        if (first_copy := self._first_copy(id, message["content"], uuid)) is not None:
            self.history.pass_over(uuid, first_copy)
            return
        output = anthropic.message_blocks("assistant", message["content"], at, self._builder.calls, "message.content")
        if output and output[-1].name == "ExitPlanMode":
            records.leave_out_plan(output[-1], fields.text(record.get("version")))
        time = fields.seconds(record.get("timestamp"))
        if index is not None:
            thread.turns[index].ended = time or thread.turns[index].ended
            self.history.add(uuid, parent, "output", output, time, index)
            self._shared.delegations.note_calls(output, thread)
        elif id in responses.billed or records.is_from_parent_session(record):
            self._shared.account.is_fork |= not self.origin and id not in responses.billed
            self.history.add(uuid, parent, "output", output, time)
        else:
            turn = self._prepare_turn(id, record, at, output, time)
            self._note_turn(id, record, self.history.respond(uuid, parent, turn, blocks.as_message(output)))
            self._shared.delegations.note_calls(output, thread)
        if self._early:
            self._take_early([block.call.id for block in output if block.call])

    def _prepare_turn(self, id: str, record: Json, at: Place, output: list[Block], ended: float | None) -> Turn:
        """The turn that a response's first line begins. All that its request sent is then in the history."""
        message = record["message"]
        if self._early:
            made = {block.call.id for block in output if block.call}
            self._take_early([call_id for call_id in self._early if call_id not in made])
        turn = anthropic.response_turn(message, at)
        turn.id = turn.id and id
        turn.ended, turn.output_final = ended, records.is_final(message, record)
        turn.branch = fields.name(record.get("gitBranch"))
        turn.effort = fields.name(record.get("perTurnEffort") or record.get("effort"))
        if "requestedModel" in record:
            self._shared.account.note_model(record["requestedModel"])
        if self._shared.shapes and (shape := self._shared.shape_of(record)):
            self._prefix.use_shape(*shape)
        self._send_preserved()
        self._prefix.add_loaded_tools()
        return turn

    def _note_turn(self, id: str, record: Json, index: int) -> None:
        self._builder.thread.stop_reason = None
        self._turns_by_request[fields.name(record.get("requestId"))] = index
        if id:
            self._turns[id] = index
            self._shared.responses.billed.add(id)

    def _note_error(self, record: Json, message: Json, at: Place) -> None:
        if record.get("isApiErrorMessage") or record.get("error"):
            thread, code = self._builder.thread, fields.text(record.get("error"))
            thread.stop_reason = code if code.isidentifier() else "error"
            said = [record.get("errorDetails"), message["content"]]
            self._shared.session.gaps += overflow.gaps(said, at, thread)
            if _PLAN_LIMIT.search(fields.as_text(message["content"])):
                self._shared.session.paid_by = self._shared.session.paid_by or "subscription"

    def _first_copy(self, response_id: str, content: object, uuid: str) -> str | None:
        """The uuid of an earlier line with the same content. Resuming and branching write lines again."""
        part = fields.mapping(content[-1]) if type(content) is list and content else {"text": content}
        mark = part.get("id") or part.get("signature") or part.get("text") or part.get("thinking")
        key = (response_id, fields.text(mark) or uuid)
        if key in self._lines and response_id:
            return self._lines[key]
        self._lines[key] = uuid
        return None

    def _is_early(self, call_id: str, parent: object) -> bool:
        """A quick tool's result may be written before the line of its call. It is kept until that comes."""
        return bool(call_id and call_id not in self._builder.calls and fields.name(parent) and not self.knows(parent))

    def _take_early(self, call_ids: list[str]) -> None:
        for call_id, record, at in [(id, *self._early.pop(id)) for id in call_ids if id in self._early]:
            self._user(record, call_id, fields.text(record.get("uuid")), record["parentUuid"], at)

    def _user(self, record: Json, call_id: str, uuid: str, parent: object, at: Place) -> None:
        message, time = record["message"], fields.seconds(record.get("timestamp"))
        self._after_input = True
        if answered := self._builder.calls.get(call_id):
            if (first_copy := self._lines.get(answered)) is not None:
                self.history.pass_over(uuid, first_copy)
                return
            self._lines[answered] = uuid
        found = anthropic.message_blocks("user", message["content"], at, self._builder.calls, "message.content")
        kind: Role = "injected"
        for block in found:
            block.time = time
            if block.call:
                kind = "result"
                outcome = fields.mapping(record.get("toolUseResult") or record.get("tool_use_result"))
                self._shared.delegations.note_result(block.call, block, outcome, self._builder.thread)
                if block.text.startswith('{"type":"tool_reference"'):
                    self._prefix.note_loaded(message["content"])
                continue
            authors.attribute(block, record, self._skill_behind(record))
            self._note_text(block, uuid)
            if block.segment == "user" and kind != "result":
                kind = "prompt"
        # Results of parallel calls have a line each, yet go out as one message.
        self.history.add(uuid, parent, kind, found if kind == "result" else blocks.as_message(found), time)
        if record.get("isCompactSummary") or record.get("isSynthetic"):
            self._send_preserved()

    def _skill_behind(self, record: Json) -> str:
        call = self._builder.calls.get(fields.text(record.get("sourceToolUseID")))
        if call and call.name == "Skill":
            return fields.text(call.arguments.get("skill"))
        return self._commands.get(fields.text(record.get("parentUuid")), "")

    def _note_text(self, block: Block, uuid: str) -> None:
        if block.kind is Kind.NOTIFICATION:
            self._shared.delegations.note_notification(block)
        elif block.kind is Kind.COMMAND_OUTPUT and (shown := printout.parse(block.text)):
            self._printout = self._printout or shown
            turns = self._builder.thread.turns
            self._shared.account.note_model(shown.model or (turns[-1].model if turns else ""), shown.limit)
        elif block.segment == "user" and (command := authors.command_in(block)):
            block.subject = f"/{command}"
            if block.text.startswith("<command-message>"):  # a built-in command opens with its name, and has no body
                self._commands[uuid] = command

    def _attachment(self, record: Json, uuid: str, parent: object, at: Place) -> None:
        attachment = fields.mapping(record.get("attachment"))
        if not (kind := fields.name(attachment.get("type"))):
            raise MalformedRecordError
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
        elif (found := attachments.sent_blocks(kind, attachment, record, at)) is None:
            self._shared.session.skipped[f"attachment/{kind}"] += 1
        elif found:
            for block in found:
                self._note_text(block, uuid)
            self.history.add(uuid, parent, "injected", found, fields.seconds(record.get("timestamp")))

    def _system(self, record: Json, uuid: str, parent: object, at: Place) -> None:
        subtype = record.get("subtype")
        if subtype == "compact_boundary":
            self._compact(fields.mapping(record.get("compactMetadata") or record.get("compact_metadata")), uuid, at)
        elif subtype == "microcompact_boundary":
            cleared = records.names(fields.mapping(record.get("microcompactMetadata")).get("compactedToolIds"))
            calls = [self._builder.calls.get(id) for id in cleared]
            self._builder.drop(call.result for call in calls if call and call.result)
            self._builder.note("partial", at)
        elif subtype == "local_command":
            found = blocks.plain_text("system", fields.text(record.get("content")), at, Kind.COMMAND_OUTPUT)
            for block in found:
                self._note_text(block, uuid)
            self.history.add(uuid, parent, "injected", found, fields.seconds(record.get("timestamp")))
        elif subtype == "init" and type(record.get("tools")) is list:
            self._builder.thread.tool_names = records.names(record["tools"])

    def _compact(self, details: Json, uuid: str, at: Place) -> None:
        segment = fields.mapping(records.either(details, "preserved_segment"))
        ends = fields.name(records.either(segment, "head_uuid")), fields.name(records.either(segment, "tail_uuid"))
        listed = records.names(fields.mapping(records.either(details, "preserved_messages")).get("uuids"))
        self._preserved = listed or self.history.chain(*ends)
        size = fields.count(records.either(details, "pre_tokens"))
        if call := self._shared.errands.claim_compaction(self.knows):
            self.history.summarise(call.after, call.prompt, call.turn)
        self.history.compact(uuid, at, size if details.get("trigger") == "auto" else 0)

    def _result(self, record: Json, at: Place) -> None:
        thread = self._builder.thread
        thread.stop_reason = fields.name(record.get("subtype"))
        if thread.stop_reason == "success" and record.get("is_error") is True:
            thread.stop_reason = "error"
        self._shared.session.gaps += losses.requests_beyond(record, thread.turns[self._summed_until :], at, thread)
        self._summed_until, self._after_input = len(thread.turns), True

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
        self._take_early(list(self._early))
        self.history.settle()
        thread = self._builder.finish()
        for turn in thread.turns:
            if turn.id in self._shared.responses.reused_ids:
                turn.id = None
        if self._printout:
            thread.prefix_parts = self._printout.parts(thread.window(0))
        return thread


def _update(turn: Turn, message: Json, record: Json) -> None:
    """Each line of a response repeats its usage, with the output counted so far."""
    logged = fields.count(fields.mapping(message.get("usage")).get("output_tokens"))
    if not turn.usage or logged > turn.usage.output:
        anthropic.read_usage(turn, message)
    turn.stop_reason = fields.name(message.get("stop_reason")) or turn.stop_reason
    turn.output_final = turn.output_final or records.is_final(message, record)
