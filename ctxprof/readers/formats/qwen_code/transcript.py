"""The records of a session and of its subagents. Telemetry repeats each usage, and alone has that of side calls."""

from collections import defaultdict

from ctxprof.model.kinds import Kind, ThreadKind
from ctxprof.model.prose import Prose
from ctxprof.model.session import Block, Delegation, Gap, Place, Session, Thread, Turn, Usage
from ctxprof.model.vendors import is_claude
from ctxprof.readers.builder import Mark, ThreadBuilder
from ctxprof.readers.chain import Chain
from ctxprof.readers.content import blocks, fields, gemini, overflow
from ctxprof.readers.files import related
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.qwen_code.files import subagent_files
from ctxprof.readers.losses import answers, cut_short

_USAGE = (
    "promptTokenCount",
    "cachedContentTokenCount",
    "candidatesTokenCount",
    "thoughtsTokenCount",
    "totalTokenCount",
)
_TELEMETRY = [f"{part}_token_count" for part in ("input", "cached_content", "output", "thoughts", "total")]
_STATUSES = {"completed": "completed", "failed": "failed", "cancelled": "killed"}


def read(source: Source) -> Session:
    transcript = _QwenTranscript(Session(source.name, agent="qwen-code"))
    source.feed(transcript.take)
    for path in related.paths(source, subagent_files):
        related.feed(source, path, transcript.take)
    return transcript.finish()


class _QwenTranscript:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._chain = Chain()
        self._chats: dict[str, _QwenChat] = {}
        # Requests that only telemetry has shown so far, by their input and output.
        self._unclaimed: dict[tuple[int, int], list[tuple[Turn, Json]]] = defaultdict(list)

    def take(self, record: Json, at: Place) -> None:
        session, kind = self._session, fields.text(record.get("type"))
        if not self._chats:
            session.id, session.project, session.branch, session.version = (
                fields.name(record.get(key)) for key in ("sessionId", "cwd", "gitBranch", "version")
            )
        self._chain.link(record.get("uuid"), record.get("parentUuid"), at)
        chat = self._chat(record)
        if not chat.is_new(record):
            return
        if kind == "assistant":
            chat.reply(record, self._turn(record, at), at)
        elif kind in ("user", "tool_result"):
            chat.receive(record, at)
        elif kind == "system":
            self._system(chat, record, at)
        else:
            session.skipped[kind or "no type"] += 1
        chat.remember(record)

    def finish(self) -> Session:
        threads = self._session.threads = [chat.builder.finish() for chat in self._chats.values()]
        self._link_subagents(threads)
        threads += self._side_calls(threads[0]) if threads else []
        self._session.diagnostics += self._chain.breaks()
        turns = [turn for thread in self._session.threads for turn in thread.turns]
        if surcharged := [turn for turn in turns if turn.usage and turn.usage.fresh and is_claude(turn.model)]:
            self._session.gaps.append(Gap("cache_writes", surcharged[0].at, len(surcharged)))
        return self._session

    def _link_subagents(self, threads: list[Thread]) -> None:
        launches = {
            call.id: (call.delegation, thread) for thread in threads for call in thread.calls if call.delegation
        }
        by_prompt = {run.prompt: (run, parent) for run, parent in launches.values()}
        for thread in threads[1:]:
            brief = next((block.text for block in thread.blocks if block.kind is Kind.PROMPT), "")
            # A subagent's id is its type and the id of the call.
            if launch := launches.get(thread.id.removeprefix(f"{thread.name}-")) or by_prompt.get(brief):
                run, thread.parent = launch
                run.thread, thread.task = thread, Prose(run.description)
                if run.status == "completed" and thread.turns and not answers(thread):
                    self._session.diagnostics += cut_short(thread.turns[-1].at)
            if thread.is_subagent and thread.parent not in threads[: threads.index(thread)]:
                thread.parent = threads[0]

    def _chat(self, record: Json) -> "_QwenChat":
        agent = fields.name(record.get("agentId")) if record.get("isSidechain") else None
        id = agent or fields.name(record.get("sessionId")) or next(iter(self._chats), "main")
        if id not in self._chats:
            kind: ThreadKind = "subagent" if agent else "fork" if record.get("forkedFrom") else "main"
            self._chats[id] = _QwenChat(ThreadBuilder(id, kind, name=fields.text(record.get("agentName"))))
        return self._chats[id]

    def _system(self, chat: "_QwenChat", record: Json, at: Place) -> None:
        """The other subtypes are bookkeeping."""
        payload = fields.mapping(record.get("systemPayload"))
        match record.get("subtype"):
            case "ui_telemetry" if not record.get("forkedFrom"):
                self._note_request(fields.mapping(payload.get("uiEvent")), at)
            case "chat_compression" if "compressedHistory" in payload:
                chat.compress(payload, at)
            case "rewind":
                chat.rewind(record, at)
            case "custom_title":
                self._session.title = Prose(fields.text(payload.get("customTitle")))

    def _note_request(self, event: Json, at: Place) -> None:
        if event.get("event.name") == "qwen-code.api_response" and (usage := _usage(event, _TELEMETRY)):
            turn = Turn(fields.name(event.get("response_id")), fields.name(event.get("model")), at, usage)
            turn.ended = fields.seconds(event.get("event.timestamp"))
            turn.started = turn.ended and turn.ended - fields.count(event.get("duration_ms")) / 1000
            self._unclaimed[usage.prompt, usage.output].append((turn, event))
        elif event.get("event.name") == "qwen-code.api_error":
            self._session.gaps += overflow.gaps(fields.first(event, "error_message", "error"), at)

    def _turn(self, record: Json, at: Place) -> Turn:
        usage = _usage(fields.mapping(record.get("usageMetadata")), _USAGE)
        if usage and (same := self._unclaimed.get((usage.prompt, usage.output))):
            turn = same.pop()[0]
        else:
            turn = Turn(fields.name(record.get("uuid")), None, at, usage, ended=fields.seconds(record.get("timestamp")))
        turn.at, turn.model = at, fields.name(record.get("model")) or turn.model
        turn.limit = fields.count(record.get("contextWindowSize")) or None
        return turn

    def _side_calls(self, parent: Thread) -> list[Thread]:
        threads: dict[object, Thread] = {}
        left = [one for same in self._unclaimed.values() for one in same]
        for turn, event in sorted(left, key=lambda one: one[0].ended or 0):
            turn.compacts = fields.text(event.get("prompt_id")).startswith("compress")
            kind: ThreadKind = "compaction" if turn.compacts else "side call"
            new = Thread(
                f"{kind.replace(' ', '-')}-{len(threads) + 1}", kind, parent, fields.text(event.get("subagent_name"))
            )
            threads.setdefault(fields.name(event.get("subagent_id")) or turn, new).turns.append(turn)
        return list(threads.values())


class _QwenChat:
    def __init__(self, builder: ThreadBuilder) -> None:
        self.builder = builder
        self._after: dict[str, Mark] = {}  # the history with each record in it
        self._is_replying = False

    def is_new(self, record: Json) -> bool:
        return fields.text(record.get("uuid")) not in self._after or "message" not in record

    def remember(self, record: Json) -> None:
        if uuid := fields.name(record.get("uuid")):
            self._after[uuid] = self.builder.mark

    def reply(self, record: Json, turn: Turn, at: Place) -> None:
        builder = self.builder
        if record.get("subtype") == "realtime_message":
            return
        found = gemini.part_blocks("model", fields.mapping(record.get("message")).get("parts"), at, builder.calls)
        if record.get("forkedFrom"):
            builder.add(blocks.as_message(found))
        elif self._is_replying and not turn.usage:  # a subagent logs each call apart from the rest of its reply
            builder.add_output(len(builder.thread.turns) - 1, found, turn.ended)
        else:
            builder.request(turn, blocks.as_message(found))
            self._is_replying = True
        for call in (block.call for block in found if block.call):
            if call.name in ("agent", "task") and (prompt := fields.text(call.arguments.get("prompt"))):
                call.delegation = Delegation(prompt, fields.text(call.arguments.get("description")), status="running")

    def receive(self, record: Json, at: Place) -> None:
        builder, subtype = self.builder, record.get("subtype")
        if subtype == "realtime_message":
            return
        self._is_replying = False
        found = gemini.part_blocks("user", fields.mapping(record.get("message")).get("parts"), at, builder.calls)
        if subtype not in (None, "mid_turn_user_message"):
            _reclassify(found, Kind.NOTIFICATION if subtype == "notification" else Kind.INJECTED)
        builder.add(blocks.as_message(found), fields.seconds(record.get("timestamp")))
        outcome = fields.mapping(record.get("toolCallResult"))
        if call := builder.calls.get(fields.text(outcome.get("callId"))):
            if outcome.get("status") in ("success", "error", "cancelled"):
                call.is_error = outcome["status"] != "success"
            if run := call.delegation:
                shown = fields.mapping(outcome.get("resultDisplay"))
                run.launched = "executionSummary" in shown
                run.status = _STATUSES.get(fields.text(shown.get("status")), "failed" if call.is_error else "running")
                if run.status != "running" and call.result:
                    run.answer, run.answer_block = call.result.text, call.result

    def rewind(self, record: Json, at: Place) -> None:
        self.builder.return_to(self._after.get(fields.text(record.get("parentUuid")), self.builder.start))
        self.builder.note("rewind", at)

    def compress(self, payload: Json, at: Place) -> None:
        """The new history: a summary, then messages that were kept and files that were read again."""
        builder, info = self.builder, fields.mapping(payload.get("info"))
        old = {(block.segment, block.text): block for block in builder.history()}
        builder.compact(at)
        if info.get("triggerReason") not in (None, "manual"):
            builder.thread.compactions[-1].automatic_at = fields.count(info.get("originalTokenCount"))
        for number, message in enumerate(fields.mappings(payload["compressedHistory"])):
            for block in gemini.part_blocks(fields.text(message.get("role")), message.get("parts"), at, {}):
                if kept := old.get((block.segment, block.text)):
                    builder.restore([kept])
                    continue
                if block.call:  # a result that was shortened
                    block.call, block.copied = builder.calls.get(block.call.id, block.call), True
                builder.add(_reclassify([block], Kind.SUMMARY if number < 2 else Kind.AFTER_COMPACTION))


def _reclassify(found: list[Block], kind: Kind) -> list[Block]:
    """Text that the harness wrote in the user's or the model's name."""
    for block in found:
        if block.segment in ("user", "assistant"):
            block.segment, block.kind = "system", kind
    return found


def _usage(counts: Json, keys: tuple[str, ...] | list[str]) -> Usage | None:
    prompt, cached, output, thoughts, total = (fields.count(counts.get(key)) for key in keys)
    # Gemini counts thoughts beside the output, and the other APIs inside it. The total tells which.
    output += thoughts if total == prompt + output + thoughts else 0
    cached = min(cached, prompt)
    return Usage(prompt - cached, cached, output=output, reasoning=min(thoughts, output) or None) if prompt else None
