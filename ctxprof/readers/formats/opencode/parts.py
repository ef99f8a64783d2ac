"""OpenCode 1: user and assistant messages, each with its parts."""

from heapq import heappop, heappush

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Gap, Place, Turn
from ctxprof.readers.content import blocks, fields
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.opencode.export import Export, images_of, time_of

_CLEARED = "[Old tool result content cleared]"
_UNTITLED = "New session - "


class MessagesWithParts(Export):
    def __init__(self, info: Json, at: Place) -> None:
        super().__init__(info, at)
        self._kept_from = ""  # the first message that the coming compaction keeps
        self._to_clear: list[tuple[float, int, Block]] = []

    def gaps(self) -> list[Gap]:
        """The request that wrote the title is in no total."""
        thread, title = self.builder.thread, fields.text(self.info.get("title"))
        was_titled = title and not title.startswith(_UNTITLED) and thread.kind == "main"
        return super().gaps() + ([Gap("side_calls", self.at, thread=thread)] if was_titled and thread.turns else [])

    def _take(self, message: Json, at: Place, inherited: bool) -> None:
        info, parts = fields.mapping(message.get("info")), fields.mappings(message.get("parts"))
        if info.get("role") == "assistant":
            self._reply(info, parts, at, inherited)
        else:
            found = [block for part in parts for block in self._user_part(part, at)]
            self.builder.add(blocks.as_message(found), time_of(info, "created"))

    def _user_part(self, part: Json, at: Place) -> list[Block]:
        if part.get("type") == "compaction":
            self._kept_from = fields.text(part.get("tail_start_id"))
        if part.get("type") != "text" or part.get("ignored"):
            return blocks.user_text("", at, images_of([part]))
        text = fields.text(part.get("text"))
        if part.get("synthetic"):
            return blocks.plain_text("system", text, at, Kind.INJECTED, "attachment")
        return blocks.user_text(text, at)

    def _reply(self, info: Json, parts: list[Json], at: Place, inherited: bool) -> None:
        steps, error = _steps(parts), info.get("error")
        for number, step in enumerate(steps):
            turn = self._turn(info, step, at, number, alone=len(steps) == 1)
            self._clear_results(turn.started, at)
            output = blocks.as_message([block for part in step for block in self._output(part, at)])
            if info.get("summary") is not True:
                self._add_reply(turn, output, inherited=inherited, error=error)
                for part in step:
                    self._result(part, at)
                continue
            if not inherited:
                self._note_error(error, at)
            if not inherited and (turn.usage or (output and not error)):
                self._add_summary_request(turn, output)
            if not error:
                kept = self._history_from(self._kept_from)
                self._compact("\n".join(block.text for block in output if block.segment == "assistant"), at)
                self.builder.restore(kept)

    def _turn(self, info: Json, step: list[Json], at: Place, number: int, alone: bool) -> Turn:
        finish = next((part for part in step if part.get("type") == "step-finish"), info if alone else {})
        id = fields.name(info.get("id"))
        turn = Turn(
            f"{id}:{number}" if id and number else id, fields.name(info.get("modelID")), at, self._usage(finish)
        )
        turn.provider = fields.name(info.get("providerID"))
        turn.stop_reason = fields.name(finish.get("reason") or info.get("finish"))
        # A message completes only when its tools have run.
        tool_starts = [time_of(fields.mapping(part.get("state")), "start") for part in step]
        turn.started = None if number else time_of(info, "created")
        turn.ended = max(filter(None, tool_starts), default=time_of(info, "completed"))
        return turn

    def _output(self, part: Json, at: Place) -> list[Block]:
        kind, text = part.get("type"), fields.text(part.get("text"))
        if kind == "reasoning":
            return [Block("thinking", text, at, Kind.THINKING, opaque=int(bool(part.get("metadata"))))]
        if kind != "tool":
            return blocks.plain_text("assistant", text, at, Kind.REPLY)
        id, arguments = fields.text(part.get("callID")), fields.mapping(part.get("state")).get("input")
        return [blocks.tool_call(id, fields.text(part.get("tool")), arguments, at, self.builder.calls)]

    def _result(self, part: Json, at: Place) -> None:
        if part.get("type") != "tool":
            return
        state, call = fields.mapping(part.get("state")), self.builder.calls[fields.text(part.get("callID"))]
        text = fields.text(state.get("error" if state.get("status") == "error" else "output"))
        self._add_result(
            call, state, text, images_of(fields.mappings(state.get("attachments"))), time_of(state, "end"), at
        )
        if call.block:
            call.block.time = time_of(state, "start") or call.block.time
        if call.result and (cleared := time_of(state, "compacted")):
            heappush(self._to_clear, (cleared, len(self.builder.thread.blocks), call.result))

    def _clear_results(self, now: float | None, at: Place) -> None:
        """A pruned result stays in the export, with the time from which a placeholder was sent instead."""
        due = []
        while now and self._to_clear and self._to_clear[0][0] <= now:
            due.append(heappop(self._to_clear)[2])
        if live := [block for block in due if block.end > len(self.builder.thread.turns)]:
            self.builder.drop(live)
            self.builder.add(
                [Block("system", _CLEARED, block.at, Kind.INJECTED, name="cleared result") for block in live]
            )
            self.builder.note("partial", at)


def _steps(parts: list[Json]) -> list[list[Json]]:
    """A step is one request. Older versions put all of a reply's in one message."""
    steps: list[list[Json]] = [[]]
    started = False
    for part in parts:
        if part.get("type") == "step-start":
            steps += [[]] if started else []
            started = True
        steps[-1].append(part)
    return steps
