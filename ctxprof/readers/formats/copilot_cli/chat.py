"""The events of one agent: the main one or a subagent."""

from ctxprof.model.kinds import Kind, ThreadKind
from ctxprof.model.session import Block, Delegation, Gap, Place, Thread, Turn, Usage
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import blocks, fields, overflow
from ctxprof.readers.files.source import Json


class CopilotChat:
    def __init__(self, builder: ThreadBuilder) -> None:
        self.builder = builder
        self.model: str | None = None
        self.answer: str | None = None  # its latest reply
        self.gaps: list[Gap] = []
        self.outputs: dict[Turn, int] = {}  # all that older versions log of a request's usage
        self.errands: list[Thread] = []
        self._unclaimed: list[Turn] = []  # requests with usage, and no message so far
        self._started: float | None = None
        self._skill: Json = {}  # the latest one that was invoked
        self._compaction_began: list[Block] | None = None  # the history that is being summarised

    def take(self, kind: str, data: Json, time: float | None, at: Place) -> None:
        builder = self.builder
        match kind:
            case "session.start" | "session.resume" | "session.model_change" | "session.auto_mode_resolved":
                named = data.get("selectedModel") or data.get("newModel") or data.get("chosenModel")
                self.model = fields.name(named) or self.model
            case "system.message":
                builder.pin(
                    "system", blocks.plain_text("system", fields.text(data.get("content")), at, Kind.SYSTEM_PROMPT)
                )
            case "user.message":
                builder.add(blocks.as_message(_user_blocks(data, at)), time)
            case "system.notification":
                builder.add(blocks.plain_text("system", fields.text(data.get("content")), at, Kind.NOTIFICATION), time)
            case "skill.invoked":
                self._skill = data
            case "skill.context_delivered_ref":
                text = "".join(map(fields.text, (data.get("prefix"), self._skill.get("content"), data.get("suffix"))))
                builder.add([Block("system", text, at, Kind.SKILL, fields.text(self._skill.get("name")))], time)
            case "assistant.turn_start":
                self._started = time
            case "session.usage_record":
                self._note_usage(fields.mapping(data.get("usage")), time, at)
            case "assistant.message":
                self._reply(data, time, at)
            case "tool.execution_complete":
                self._result(data, time, at)
            case "session.error":
                self.gaps += overflow.gaps(data, at, builder.thread)
            case "session.truncation":  # it does not say which messages left
                builder.note("partial", at)
            case "session.compaction_start":
                self._compaction_began = builder.history()
            case "session.compaction_complete":
                self._compact(data, time, at)

    def finish(self) -> list[Thread]:
        for turn in self._unclaimed:
            self._add_errand("side call", turn, [])
        return [self.builder.finish(), *self.errands]

    def _note_usage(self, logged: Json, time: float | None, at: Place) -> None:
        turn = _request(logged, time, at)
        latest = next(iter(self.builder.thread.turns[-1:]), None)
        if latest and turn.id and latest.id == turn.id and not latest.usage:
            latest.usage, latest.limit, latest.provider = turn.usage, turn.limit, turn.provider
        elif turn.usage:
            self._unclaimed.append(turn)

    def _reply(self, data: Json, time: float | None, at: Place) -> None:
        builder, id = self.builder, fields.name(data.get("apiCallId"))
        found, turns = _output(data, at, builder.calls), builder.thread.turns
        self.answer = fields.text(data.get("content")) or self.answer
        if turns and id and turns[-1].id == id:  # a reply may come in chunks
            builder.add_output(len(turns) - 1, found, time)
        else:
            has_usage = self._unclaimed and (not id or self._unclaimed[-1].id in (id, None))
            turn = self._unclaimed.pop() if has_usage else Turn(id, None, at, started=self._started)
            turn.id = id or turn.id or fields.name(data.get("messageId"))
            turn.at, turn.ended = at, time
            turn.model = turn.model or fields.name(data.get("model")) or self.model
            builder.request(turn, blocks.as_message(found))
        self.outputs[turns[-1]] = max(self.outputs.get(turns[-1], 0), fields.count(data.get("outputTokens")))
        self._started = None

    def _result(self, data: Json, time: float | None, at: Place) -> None:
        """`detailedContent` is a copy for the screen."""
        builder, id = self.builder, fields.text(data.get("toolCallId"))
        text = fields.text(fields.mapping(data.get("result")).get("content"))
        text = text or fields.text(fields.mapping(data.get("error")).get("message"))
        found = blocks.tool_result(id, text, at, builder.calls, is_error=data.get("success") is False)
        builder.add(blocks.as_message(found), time)
        call = builder.calls[id]
        if type(code := fields.mapping(data.get("shellExecution")).get("exitCode")) is int:
            call.exit_code = code
        if (run := call.delegation) and (call.is_error or call.arguments.get("mode") != "background"):
            run.status = "failed" if call.is_error else "completed"
            run.answer, run.answer_block = text, call.result

    def _compact(self, data: Json, time: float | None, at: Place) -> None:
        builder, summary = self.builder, fields.text(data.get("summaryContent"))
        turn = _request(fields.mapping(data.get("compactionTokensUsed")), time, at)
        turn.model, turn.compacts = turn.model or self.model, True
        if turn.usage:
            self._unclaimed = [one for one in self._unclaimed if one.usage != turn.usage]
            self._add_errand("compaction", turn, blocks.plain_text("assistant", summary, at, Kind.REPLY))
        else:
            self.gaps.append(Gap("side_calls", at, thread=builder.thread))
        history = builder.history()
        summarised, self._compaction_began = set(self._compaction_began or history), None
        if data.get("success") is False:
            return
        # It compacts in the background, and keeps what came meanwhile. It also repeats what the user asked.
        builder.compact(at)
        if data.get("trigger") not in (None, "manual"):
            builder.thread.compactions[-1].automatic_at = fields.count(data.get("preCompactionTokens"))
        builder.add(blocks.as_message(blocks.plain_text("system", summary, at, Kind.SUMMARY)), time)
        builder.restore(block for block in history if block not in summarised or block.kind is Kind.PROMPT)

    def _add_errand(self, kind: ThreadKind, turn: Turn, output: list[Block]) -> None:
        side = ThreadBuilder(f"{kind.replace(' ', '-')}-{len(self.errands) + 1}", kind, self.builder.thread)
        side.request(turn, output)
        self.errands.append(side.finish())


def usage_of(logged: Json) -> Usage | None:
    prompt, read, written, output, reasoning = (
        fields.count(logged.get(f"{part}Tokens"))
        for part in ("input", "cacheRead", "cacheWrite", "output", "reasoning")
    )
    fresh = max(prompt - read - written, 0)  # the cache is counted inside the input
    return Usage(fresh, read, written, output, reasoning=min(reasoning, output) or None) if prompt else None


def _request(logged: Json, ended: float | None, at: Place) -> Turn:
    turn = Turn(fields.name(logged.get("apiCallId")), fields.name(logged.get("model")), at, usage_of(logged))
    turn.started, turn.ended = ended and ended - fields.count(logged.get("duration")) / 1000, ended
    turn.limit = fields.count(logged.get("maxPromptTokens")) or None
    turn.provider, turn.effort = fields.name(logged.get("modelProvider")), fields.name(logged.get("reasoningEffort"))
    turn.stop_reason = fields.name(logged.get("finishReason"))
    return turn


def _user_blocks(data: Json, at: Place) -> list[Block]:
    """What was sent is the person's words with the harness's around them."""
    typed, source = fields.text(data.get("content")), fields.text(data.get("source"))
    sent = fields.text(data.get("transformedContent")) or typed
    if source.startswith("skill-"):
        return [Block("system", sent, at, Kind.SKILL, source.removeprefix("skill-"))]
    if not typed or source in ("system", "autopilot") or data.get("isAutopilotContinuation"):
        return blocks.plain_text("system", sent, at, Kind.INJECTED)
    before, found, after = sent.rpartition(typed)
    if not found:
        return blocks.user_text(sent, at)
    return [
        *blocks.plain_text("system", before.strip(), at, Kind.ENVIRONMENT),
        *blocks.user_text(typed, at),
        *blocks.plain_text("system", after.strip(), at, Kind.REMINDER),
    ]


def _output(data: Json, at: Place, calls: blocks.Calls) -> list[Block]:
    thought = fields.text(data.get("reasoningText"))
    sealed = len(fields.text(data.get("encryptedContent") or data.get("reasoningOpaque")))
    found = [Block("thinking", thought, at, Kind.THINKING, opaque=sealed)] if thought or sealed else []
    found += blocks.plain_text("assistant", fields.text(data.get("content")), at, Kind.REPLY)
    for request in fields.mappings(data.get("toolRequests")):
        id, name = fields.text(request.get("toolCallId")), fields.text(request.get("name"))
        found.append(
            blocks.tool_call(id, name, request.get("arguments"), at, calls, free_form=request.get("type") == "custom")
        )
        if name == "task":
            prompt, description = (fields.text(calls[id].arguments.get(key)) for key in ("prompt", "description"))
            calls[id].delegation = Delegation(prompt, description, status="running")
    return found
