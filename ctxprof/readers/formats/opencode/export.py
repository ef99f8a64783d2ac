"""What the two generations of OpenCode's sessions have in common."""

from collections import Counter

from ctxprof.model.kinds import Kind, ThreadKind
from ctxprof.model.session import Block, Call, Delegation, Gap, GapKind, Place, Thread, Turn, Usage
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.chain import Chain
from ctxprof.readers.content import blocks, fields, images, overflow
from ctxprof.readers.files.source import Json

_TITLE_SHARE = 0.75  # with no tools and a short prompt, it is smaller than any request of the conversation


class Export:
    def __init__(self, info: Json, at: Place) -> None:
        self.info, self.at = info, at
        self.created = time_of(info, "created") or 0.0
        kind: ThreadKind = "subagent" if info.get("parentID") else "main"
        name = fields.text(info.get("agent")) if kind == "subagent" else ""
        self.builder = ThreadBuilder(fields.name(info.get("id")) or "main", kind, name=name)
        self.launches: dict[str, list[Delegation]] = {}  # by the subagent's session id
        self.summaries: list[Thread] = []
        self.skipped: Counter[str] = Counter()
        self._starts: dict[str, int] = {}  # where each message begins among the thread's blocks
        self.chain = Chain()
        self._logged_input = 0
        self._refused: list[Gap] = []

    def read(self, messages: list[Json]) -> None:
        for index, message in enumerate(messages):
            info = fields.mapping(message.get("info")) or message
            self._starts[fields.text(info.get("id"))] = len(self.builder.thread.blocks)
            at = Place(self.at.file, self.at.line, index)
            self.chain.link(info.get("id"), info.get("parentID"), at)
            # A fork copies messages with their times, and may have been renamed since.
            inherited = (time_of(info, "created") or self.created) < self.created
            if inherited and self.builder.thread.kind == "main":
                self.builder.thread.kind = "fork"
            self._take(message, at, inherited)

    def _take(self, message: Json, at: Place, inherited: bool) -> None:
        raise NotImplementedError

    def gaps(self) -> list[Gap]:
        """The session's own totals may hold more than its messages: a title, or requests that were undone."""
        thread, total = self.builder.thread, usage_of(self.info)
        missing = total.prompt - self._logged_input if total else 0
        if missing <= 0:
            return self._refused
        smallest = min((turn.usage.prompt for turn in thread.turns if turn.usage), default=0)
        kind: GapKind = "side_calls" if missing <= _TITLE_SHARE * smallest else "calls"
        return [*self._refused, Gap(kind, self.at, tokens=missing, thread=thread)]

    def _usage(self, holder: Json) -> Usage | None:
        usage = usage_of(holder)
        self._logged_input += usage.prompt if usage else 0
        return usage

    def _add_reply(self, turn: Turn, output: list[Block], *, inherited: bool, error: object) -> None:
        if turn.usage and turn.usage.reasoning and not any(block.segment == "thinking" for block in output):
            output.insert(0, Block("thinking", "", turn.at, Kind.THINKING, opaque=1))
        if not inherited:
            self._note_error(error, turn.at)
        if not inherited and (turn.usage or (output and not error)):
            self.builder.request(turn, output)
        else:
            blocks.keep_reasoning_size(output, turn.usage)
            self.builder.add(output)

    def _note_error(self, error: object, at: Place) -> None:
        self._refused += overflow.gaps(error, at, self.builder.thread)

    def _add_result(
        self, call: Call, state: Json, text: str, pictures: blocks.Images, ended: float | None, at: Place
    ) -> None:
        builder, metadata = self.builder, fields.mapping(state.get("metadata"))
        status = {"completed": "completed", "error": "failed"}.get(fields.text(state.get("status")), "running")
        if status != "running":
            found = blocks.tool_result(call.id, text, at, builder.calls, images=pictures, is_error=status == "failed")
            builder.add(blocks.as_message(found), ended)
        if type(metadata.get("exit")) is int:
            call.exit_code = metadata["exit"]
        if call.name in ("task", "subagent"):
            prompt, description = (fields.text(call.arguments.get(key)) for key in ("prompt", "description"))
            child = fields.text(metadata.get("sessionId") or metadata.get("sessionID"))
            run = call.delegation = Delegation(prompt, description, status=status, launched=bool(child))
            if metadata.get("background") is True or metadata.get("status") == "running":
                run.status = "running"  # the result is only a receipt
            elif call.result:
                run.answer, run.answer_block = call.result.text, call.result
            self.launches.setdefault(child, []).append(run)

    def _add_summary_request(self, turn: Turn, output: list[Block]) -> None:
        """It may send a shortened history under another prompt, and the export has neither."""
        side = ThreadBuilder(f"compaction-{len(self.summaries) + 1}", "compaction", self.builder.thread)
        turn.compacts = True
        side.request(turn, output)
        self.summaries.append(side.finish())

    def _history_from(self, message_id: str) -> list[Block]:
        thread = self.builder.thread
        tail = set(thread.blocks[self._starts.get(message_id, len(thread.blocks)) :])
        return [block for block in self.builder.history() if block in tail and block.kind is not Kind.SUMMARY]

    def _compact(self, summary: str, at: Place) -> None:
        self.builder.compact(at)
        self.builder.add(blocks.as_message(blocks.plain_text("system", summary, at, Kind.SUMMARY)))


def usage_of(holder: Json) -> Usage | None:
    tokens, count = fields.mapping(holder.get("tokens")), fields.count
    cache, reasoning = fields.mapping(tokens.get("cache")), count(tokens.get("reasoning"))
    usage = Usage(
        count(tokens.get("input")), count(cache.get("read")), count(cache.get("write")), count(tokens.get("output"))
    )
    # Reasoning used to be counted inside the output; the total tells which.
    usage.output += 0 if tokens.get("total") == usage.prompt + usage.output else reasoning
    usage.reasoning = reasoning or None
    return usage if usage.prompt else None


def time_of(holder: Json, key: str) -> float | None:
    return fields.seconds(fields.mapping(holder.get("time")).get(key))


def images_of(files: list[Json]) -> blocks.Images:
    pictures = [file for file in files if fields.text(file.get("mime")).startswith("image/")]
    return tuple([images.dimensions(file.get("url") or file.get("uri") or file.get("data")) for file in pictures])
