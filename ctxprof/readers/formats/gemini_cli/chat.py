"""One chat of Gemini CLI: the main one or a subagent's."""

import re
from collections import Counter
from collections.abc import Iterable

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Delegation, Gap, Place, Turn, Usage
from ctxprof.readers.builder import Mark, ThreadBuilder
from ctxprof.readers.content import blocks, fields, gemini, overflow
from ctxprof.readers.content.blocks import Calls
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.gemini_cli.document import Document

_SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")


class GeminiChat:
    def __init__(self, id: str | None, is_subagent: bool) -> None:
        self.id, self.is_subagent = id, is_subagent
        self.builder = ThreadBuilder(id or "main", "subagent" if is_subagent else "main")
        self.launches: dict[str, Delegation] = {}  # by the subagent's session id
        self.skipped: Counter[str] = Counter()
        self.document = Document()
        self.losses: list[Place] = []
        self.gaps: list[Gap] = []
        self._waiting: dict[object, tuple[Json, Place]] = {}  # messages that a later line may still replace
        self._before: dict[object, Mark] = {}  # the history before each message
        self._turns: dict[object, int] = {}
        self._ready: float | None = None  # when the next request could have left

    def take(self, record: Json, at: Place) -> None:
        if self.document.shows_a_loss(record):
            self.losses.append(at)
        restated = self.document.take(record)
        if "$patch" in record:
            self._patch(restated, at)
        elif "$rewindTo" in record:
            self.flush()
            if mark := self._before.get(fields.text(record["$rewindTo"])):
                self.builder.return_to(mark)
            self.builder.note("rewind", at)
        elif "messages" in fields.mapping(record.get("$set")):
            self.flush()
            self._replace(fields.mappings(record["$set"]["messages"]), at)
        elif any(key.startswith("$") and key != "$set" for key in record):
            self.skipped["change of unknown kind"] += 1
        elif "type" in record:
            self._waiting[fields.name(record.get("id")) or object()] = record, at
        else:
            for index, message in enumerate(fields.mappings(record.get("messages"))):
                self._waiting[fields.name(message.get("id")) or object()] = message, Place(at.file, at.line, index)

    def _patch(self, restated: list[str], at: Place) -> None:
        """The history is rewritten just before a request. The results that this sends are logged again after it."""
        for id in restated:
            self._waiting.pop(id, None)
        messages = self.document.messages()
        latest = [message for message, _ in self._waiting.values()][-1:] + messages[-1:]
        coming = {fields.text(call.get("id")) for one in latest for call in fields.mappings(one.get("toolCalls"))}
        self.flush(coming)
        self._replace(messages, at, coming)

    def flush(self, coming: Iterable[str] = ()) -> None:
        waiting, self._waiting = self._waiting, {}
        answered = _answered([message for message, _ in waiting.values()]).union(coming)
        for id, (message, at) in waiting.items():
            self._before.setdefault(id, self.builder.mark)
            if message.get("type") == "gemini":
                self._reply(id, message, at)
            elif message.get("type") == "error":
                self.gaps += overflow.gaps(message.get("content"), at, self.builder.thread)
            elif message.get("type") not in ("user", "info", "warning"):
                self.skipped[fields.text(message.get("type")) or "no type"] += 1
            self._add(_input(message, answered, at, self.builder.calls), message)
        for message, _ in waiting.values():
            for logged in fields.mappings(message.get("toolCalls")):
                self._note_outcome(logged)

    def _add(self, found: list[Block], message: Json) -> None:
        if found:
            finished = [fields.seconds(call.get("timestamp")) for call in fields.mappings(message.get("toolCalls"))]
            self._ready = max(filter(None, finished), default=fields.seconds(message.get("timestamp")))
            self.builder.add(found, self._ready)

    def _reply(self, id: object, message: Json, at: Place) -> None:
        builder, time = self.builder, fields.seconds(message.get("timestamp"))
        if id in self._turns:  # its calls were logged after a change to the history
            calls = [
                call
                for call in fields.mappings(message.get("toolCalls"))
                if fields.text(call.get("id")) not in builder.calls
            ]
            builder.add_output(self._turns[id], _output({"toolCalls": calls}, at, builder.calls), time)
            return
        found = _output(message, at, builder.calls)
        if type(message.get("content")) is list and not (message.get("model") or message.get("tokens")):
            builder.add(found, time)  # the CLI wrote it in the model's name
            return
        turn = Turn(fields.name(message.get("id")), fields.name(message.get("model")), at)
        turn.started, turn.ended = self._ready, time
        _read_usage(turn, fields.mapping(message.get("tokens")))
        summaries = [fields.text(thought.get("description")) for thought in fields.mappings(message.get("thoughts"))]
        thought = bool(summaries or (turn.usage and turn.usage.reasoning))
        thinking = [Block("thinking", "\n".join(summaries), at, Kind.THINKING, opaque=1)] if thought else []
        self._turns[id] = builder.request(turn, thinking + found)
        self._ready = time
        if not any(block.call for block in found):  # thoughts go back to the model only with a call
            builder.drop(thinking)

    def _note_outcome(self, logged: Json) -> None:
        call = self.builder.calls.get(fields.text(logged.get("id")))
        if not call:
            return
        if logged.get("status") in ("success", "error", "cancelled"):
            call.is_error = logged["status"] != "success"
        if agent := fields.name(logged.get("agentId")):
            prompt = max(map(fields.text, call.arguments.values()), key=len, default="")
            run = Delegation(prompt, fields.text(call.arguments.get("agent_name")) or call.name)
            run.status, run.launched = "failed" if call.is_error else "completed", True
            run.answer, run.answer_block = call.result.text if call.result else None, call.result
            call.delegation = self.launches[agent] = run

    def _replace(self, messages: list[Json], at: Place, coming: Iterable[str] = ()) -> None:
        """The whole history is restated: at the start, on resuming, after a compression, or with old results masked."""
        builder, calls, answered = self.builder, Calls(), _answered(messages).union(coming)
        new = [
            (_output(message, at, calls) if message.get("type") == "gemini" else [])
            + _input(message, answered, at, calls)
            for message in messages
        ]
        history = [block for block in builder.history() if block.segment != "thinking"]
        old = {_key(block): block for block in history}
        added = [block for found in new for block in found if _key(block) not in old]
        prompts = [
            (one, block) for one, found in zip(messages, new, strict=True) for block in found if block.segment == "user"
        ]
        first, opening = prompts[0] if prompts else ({}, None)
        if builder.thread.turns and opening in added and fields.name(first.get("id")) not in self._before:
            self._compress(messages, new, old, at)
            return
        gone = _missing(history, [block for found in new for block in found])
        builder.drop(gone)
        builder.add(self._adopt(added))
        if gone and not any(one.turn == len(builder.thread.turns) for one in builder.thread.compactions[-1:]):
            builder.note("partial", at)

    def _compress(self, messages: list[Json], new: list[list[Block]], old: dict[object, Block], at: Place) -> None:
        """A summary and the model's thanks for it, then the newest messages."""
        self.builder.compact(at)
        self.gaps.append(Gap("side_calls", at, count=2, thread=self.builder.thread))  # it writes one, and checks it
        for message, found in zip(messages, new, strict=True):
            self._before[fields.name(message.get("id"))] = self.builder.mark
            for block in found:
                if kept := old.get(_key(block)):
                    self.builder.restore([kept])
                    continue
                if block.segment in ("user", "assistant"):
                    block.segment, block.kind = "system", Kind.SUMMARY
                self.builder.add(self._adopt([block]))

    def _adopt(self, found: list[Block]) -> list[Block]:
        """A result that was rewritten belongs to the call that is already known."""
        for block in found:
            if block.call and (known := self.builder.calls.setdefault(block.call.id, block.call)) is not block.call:
                block.call, block.copied = known, True
        return found


def _missing(history: list[Block], restated: list[Block]) -> list[Block]:
    """The blocks that were not restated. Of several that are alike, the oldest are the ones to go."""
    surplus = Counter(map(_key, history)) - Counter(map(_key, restated))
    gone = []
    for block in history:
        if surplus[_key(block)]:
            surplus[_key(block)] -= 1
            gone.append(block)
    return gone


def _key(block: Block) -> object:
    return (block.segment == "tool_result", block.call.id if block.call else None, block.text)


def _answered(messages: list[Json]) -> set[str]:
    """Newer versions log a result twice: with its call, and in the user message that sent it."""
    sent = [gemini.parts(message.get("content")) for message in messages if message.get("type") == "user"]
    return {fields.text(fields.mapping(part.get("functionResponse")).get("id")) for parts in sent for part in parts}


def _output(message: Json, at: Place, calls: Calls) -> list[Block]:
    parts = [part for part in gemini.parts(message.get("content")) if not part.get("thought")]
    if not any("functionCall" in part for part in parts):
        parts += [{"functionCall": call} for call in fields.mappings(message.get("toolCalls"))]
    return blocks.as_message(gemini.part_blocks("model", parts, at, calls))


def _input(message: Json, answered: set[str], at: Place, calls: Calls) -> list[Block]:
    """What a message adds in the user's name. Those of other types are for the screen."""
    parts = []
    if message.get("type") == "user" and not _SLASH_COMMAND.match(fields.text(message.get("content"))):
        parts = gemini.parts(message.get("content"))
    for call in fields.mappings(message.get("toolCalls")):
        result = call.get("result")
        if type(result) is str:
            result = {"functionResponse": {"id": call.get("id"), "response": {"output": result}}}
        if fields.name(call.get("id")) not in answered:
            parts += gemini.parts(result)
    return blocks.as_message(gemini.part_blocks("user", parts, at, calls))


def _read_usage(turn: Turn, tokens: Json) -> None:
    prompt, cached, output, thoughts, tool = (
        fields.count(tokens.get(key)) for key in ("input", "cached", "output", "thoughts", "tool")
    )
    if prompt:
        cached = min(cached, prompt)
        turn.usage = Usage(prompt - cached, cached, output=output + thoughts, reasoning=thoughts)
        turn.passes = [turn.usage, Usage(tool)] if tool else []
