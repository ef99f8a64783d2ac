"""What `opencode export` prints: a session's messages, each with its parts."""

from heapq import heappop, heappush

from ctxprof.model.kinds import Kind, ThreadKind
from ctxprof.model.prose import Prose
from ctxprof.model.session import Block, Delegation, Place, Session, Thread, Turn, Usage
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import blocks, fields, images
from ctxprof.readers.files.source import Json, Source

_CLEARED = "[Old tool result content cleared]"


def matches(head: list[Json]) -> bool:
    return any(
        "info" in message and "parts" in message
        for record in head
        for message in fields.mappings(record.get("messages"))[:3]
    )


def read(source: Source) -> Session:
    exports: list[_Export] = []
    source.feed(lambda record, at: exports.append(_Export(record, at)))
    session = Session(source.name, agent="opencode")
    # A subagent has an export of its own, which may have been joined to its parent's.
    earlier: dict[str, _Export] = {}
    latest = {fields.name(export.info.get("id")) or export: export for export in exports}  # if one was appended twice
    for export in sorted(latest.values(), key=lambda export: export.created):
        thread = export.builder.finish()
        if not earlier:
            session.id, session.project, session.version = (
                fields.name(export.info.get(key)) for key in ("id", "directory", "version")
            )
        if parent := earlier.get(fields.text(export.info.get("parentID"))):
            thread.parent = parent.builder.thread
            if run := parent.launches.get(thread.id):
                run.thread, thread.task = thread, Prose(run.description)
        earlier[thread.id] = export
        session.threads += [thread, *export.summaries]
    return session


class _Export:
    def __init__(self, record: Json, at: Place) -> None:
        self.info = fields.mapping(record.get("info"))
        self.created = _time(self.info, "created") or 0.0
        kind: ThreadKind = "subagent" if self.info.get("parentID") else "main"
        self.builder = ThreadBuilder(fields.name(self.info.get("id")) or "main", kind)
        self.launches: dict[str, Delegation] = {}  # by the subagent's session id
        self.summaries: list[Thread] = []
        self._starts: dict[str, int] = {}  # where each message begins among the thread's blocks
        self._kept_from = ""  # the first message that the coming compaction keeps
        self._to_clear: list[tuple[float, int, Block]] = []
        is_fork = "(fork #" in fields.text(self.info.get("title"))
        for index, message in enumerate(fields.mappings(record.get("messages"))):
            info, parts = fields.mapping(message.get("info")), fields.mappings(message.get("parts"))
            where = Place(at.file, at.line, index)
            self._starts[fields.text(info.get("id"))] = len(self.builder.thread.blocks)
            if info.get("role") == "assistant":
                self._reply(info, parts, where, inherited=is_fork and (_time(info, "created") or 0) < self.created)
            else:
                found = [block for part in parts for block in self._user_part(part, where)]
                self.builder.add(blocks.as_message(found), _time(info, "created"))

    def _user_part(self, part: Json, at: Place) -> list[Block]:
        if part.get("type") == "compaction":
            self._kept_from = fields.text(part.get("tail_start_id"))
        if part.get("type") != "text" or part.get("ignored"):
            return blocks.user_text("", at, _images([part]))
        text = fields.text(part.get("text"))
        return (
            blocks.plain_text("system", text, at, Kind.INJECTED, "attachment")
            if part.get("synthetic")
            else blocks.user_text(text, at)
        )

    def _reply(self, info: Json, parts: list[Json], at: Place, inherited: bool) -> None:
        builder, steps = self.builder, _steps(parts)
        for number, step in enumerate(steps):
            turn = _turn(info, step, at, number, alone=len(steps) == 1)
            self._clear_results(turn.started, at)
            output = blocks.as_message([block for part in step for block in self._output(part, at)])
            if turn.usage and turn.usage.reasoning and not any(block.segment == "thinking" for block in output):
                output.insert(0, Block("thinking", "", at, Kind.THINKING, opaque=1))
            is_turn = not inherited and (turn.usage or (output and not info.get("error")))
            if info.get("summary") is True:
                self._compact(turn if is_turn else None, output, at, failed=bool(info.get("error")))
                continue
            if is_turn:
                builder.request(turn, output)
            else:
                builder.add(output)
            for part in step:
                if part.get("type") == "tool":
                    self._result(part, at)

    def _output(self, part: Json, at: Place) -> list[Block]:
        kind, text = part.get("type"), fields.text(part.get("text"))
        if kind == "reasoning":
            return [Block("thinking", text, at, Kind.THINKING, opaque=int(bool(part.get("metadata"))))]
        if kind != "tool":
            return blocks.plain_text("assistant", text, at, Kind.REPLY)
        id, arguments = fields.text(part.get("callID")), fields.mapping(part.get("state")).get("input")
        return [blocks.tool_call(id, fields.text(part.get("tool")), arguments, at, self.builder.calls)]

    def _result(self, part: Json, at: Place) -> None:
        state, builder = fields.mapping(part.get("state")), self.builder
        call, metadata = builder.calls[fields.text(part.get("callID"))], fields.mapping(state.get("metadata"))
        status = {"completed": "completed", "error": "failed"}.get(fields.text(state.get("status")), "running")
        if status != "running":
            text = fields.text(state.get("error" if status == "failed" else "output"))
            pictures = _images(fields.mappings(state.get("attachments")))
            found = blocks.tool_result(call.id, text, at, builder.calls, images=pictures, is_error=status == "failed")
            builder.add(blocks.as_message(found), _time(state, "end"))
        if call.block:
            call.block.time = _time(state, "start") or call.block.time
        if type(metadata.get("exit")) is int:
            call.exit_code = metadata["exit"]
        if call.result and (cleared := _time(state, "compacted")):
            heappush(self._to_clear, (cleared, len(builder.thread.blocks), call.result))
        if call.name == "task":
            prompt, description = (fields.text(call.arguments.get(key)) for key in ("prompt", "description"))
            call.delegation = Delegation(
                prompt, description, None, status, call.result.text if call.result else None, call.result
            )
            self.launches.setdefault(fields.text(metadata.get("sessionId")), call.delegation)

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

    def _compact(self, turn: Turn | None, output: list[Block], at: Place, failed: bool) -> None:
        builder = self.builder
        if turn:  # it sent a shortened history under another prompt, and the export has neither
            side = ThreadBuilder(f"compaction-{len(self.summaries) + 1}", "compaction", builder.thread)
            side.request(turn, output)
            self.summaries.append(side.finish())
        if failed:
            return
        tail = set(builder.thread.blocks[self._starts[self._kept_from] :]) if self._kept_from in self._starts else set()
        kept = [block for block in builder.history() if block in tail and block.kind is not Kind.SUMMARY]
        builder.compact(at)
        summary = "\n".join(block.text for block in output if block.segment == "assistant")
        builder.add(blocks.as_message(blocks.plain_text("system", summary, at, Kind.SUMMARY)))
        builder.restore(kept)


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


def _turn(info: Json, step: list[Json], at: Place, number: int, alone: bool) -> Turn:
    finish = next((part for part in step if part.get("type") == "step-finish"), info if alone else {})
    id = fields.name(info.get("id"))
    turn = Turn(f"{id}:{number}" if id and number else id, fields.name(info.get("modelID")), at)
    turn.stop_reason = fields.name(finish.get("reason") or info.get("finish"))
    # A message completes only when its tools have run.
    tool_starts = [_time(fields.mapping(part.get("state")), "start") for part in step]
    turn.started = None if number else _time(info, "created")
    turn.ended = max(filter(None, tool_starts), default=_time(info, "completed"))
    tokens = fields.mapping(finish.get("tokens"))
    cache, reasoning = fields.mapping(tokens.get("cache")), fields.count(tokens.get("reasoning"))
    count = fields.count
    usage = Usage(
        count(tokens.get("input")), count(cache.get("read")), count(cache.get("write")), count(tokens.get("output"))
    )
    if usage.prompt:
        # Reasoning used to be counted inside the output; the total tells which.
        usage.output += 0 if tokens.get("total") == usage.prompt + usage.output else reasoning
        usage.reasoning = reasoning or None
        turn.usage = usage
    return turn


def _time(holder: Json, key: str) -> float | None:
    return fields.seconds(fields.mapping(holder.get("time")).get(key))


def _images(files: list[Json]) -> blocks.Images:
    return tuple(
        [images.dimensions(file.get("url")) for file in files if fields.text(file.get("mime")).startswith("image/")]
    )
