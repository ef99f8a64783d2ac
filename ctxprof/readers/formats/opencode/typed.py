"""OpenCode 2: flat messages, each with a type."""

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Place, Turn
from ctxprof.readers.content import blocks, fields
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.opencode.export import Export, images_of, time_of

_NOT_SENT = ("idle", "agent-switched", "model-switched")
_SEVERAL_TRIES = 1.75  # a compaction with this many windows of input sums its tries, and was no window itself


class TypedMessages(Export):
    def _take(self, message: Json, at: Place, inherited: bool) -> None:
        kind = fields.text(message.get("type"))
        if kind == "assistant":
            self._reply(message, at, inherited)
        elif kind == "compaction":
            self._summarise(message, at, inherited)
        elif (found := _input(kind, message, at)) is not None:
            self.builder.add(blocks.as_message(found), time_of(message, "created"))
            self._note_report(message, found)
        elif kind not in _NOT_SENT:
            self.skipped[kind or "no type"] += 1

    def _turn(self, message: Json, at: Place) -> Turn:
        model = fields.mapping(message.get("model"))
        turn = Turn(fields.name(message.get("id")), fields.name(model.get("id")), at, self._usage(message))
        turn.provider, turn.effort = fields.name(model.get("providerID")), fields.name(model.get("variant"))
        turn.started = time_of(message, "created")
        turn.ended = time_of(message, "streamed") or time_of(message, "completed")
        turn.stop_reason = fields.name(message.get("finish"))
        return turn

    def _reply(self, message: Json, at: Place, inherited: bool) -> None:
        parts = fields.mappings(message.get("content"))
        output = blocks.as_message([block for part in parts for block in self._output(part, at)])
        self._add_reply(self._turn(message, at), output, inherited=inherited, error=message.get("error"))
        for part in parts:
            if part.get("type") == "tool":
                self._result(part, at)

    def _output(self, part: Json, at: Place) -> list[Block]:
        kind, text = part.get("type"), fields.text(part.get("text"))
        if kind == "reasoning":
            return [Block("thinking", text, at, Kind.THINKING, opaque=int(bool(part.get("native"))))]
        if kind != "tool":
            return blocks.plain_text("assistant", text, at, Kind.REPLY)
        id, arguments = fields.text(part.get("id")), fields.mapping(part.get("state")).get("input")
        return [blocks.tool_call(id, fields.text(part.get("name")), arguments, at, self.builder.calls)]

    def _result(self, part: Json, at: Place) -> None:
        state, call = fields.mapping(part.get("state")), self.builder.calls[fields.text(part.get("id"))]
        content = fields.mappings(state.get("content"))
        texts = [fields.mapping(state.get("error")).get("message"), *(one.get("text") for one in content)]
        text = "\n".join(filter(None, map(fields.text, texts)))
        self._add_result(call, state, text, images_of(content), time_of(part, "completed"), at)
        if call.block:
            call.block.time = time_of(part, "ran") or call.block.time

    def _note_report(self, message: Json, found: list[Block]) -> None:
        """A subagent in the background reports in a message of its own."""
        metadata = fields.mapping(message.get("metadata"))
        for run in self.launches.get(fields.name(metadata.get("childID")) or "none", [])[-1:]:
            if found and run.status == "running":
                found[0].kind, found[0].name = Kind.NOTIFICATION, ""
                run.status = "completed" if metadata.get("state") == "completed" else "failed"
                run.answer, run.answer_block = found[0].text, found[0]

    def _summarise(self, message: Json, at: Place, inherited: bool) -> None:
        turn, summary = self._turn(message, at), fields.text(message.get("summary"))
        for latest in self.builder.thread.turns[-1:]:  # a compaction that failed names no model
            turn.model, turn.provider = turn.model or latest.model, turn.provider or latest.provider
            if turn.usage and latest.usage and turn.usage.prompt > _SEVERAL_TRIES * latest.usage.prompt:
                turn.passes, turn.usage = [turn.usage], None
        if turn.billed and not inherited:
            self._add_summary_request(turn, blocks.plain_text("assistant", summary, at, Kind.REPLY))
        if message.get("status") == "completed":
            # The newest messages follow the summary as shortened text. Where that is not stored, it is unlogged.
            recent = fields.text(message.get("recent") or fields.mapping(message.get("metadata")).get("recent"))
            self._compact(f"{summary}\n\n{recent}".strip(), at)


def _input(kind: str, message: Json, at: Place) -> list[Block] | None:
    """None for a type that is not sent."""
    text = fields.text(message.get("text"))
    match kind:
        case "user":
            skills = [
                block for one in fields.mappings(message.get("skills")) for block in _input("skill", one, at) or ()
            ]
            return skills + blocks.user_text(text, at, images_of(fields.mappings(message.get("files"))))
        case "skill":
            return [Block("system", text, at, Kind.SKILL, fields.text(message.get("name")))] if text else []
        case "system":
            return blocks.plain_text("system", text, at, Kind.REMINDER, "instruction update")
        case "synthetic":
            return blocks.plain_text("system", text, at, Kind.INJECTED)
        case "shell" if fields.mapping(message.get("metadata")).get("background") is not True:
            output = fields.text(fields.mapping(message.get("output")).get("output"))
            return [Block("system", f"{fields.text(message.get('command'))}\n{output}", at, Kind.COMMAND_OUTPUT)]
        case "shell" | "location-switched":
            return []
    return None
