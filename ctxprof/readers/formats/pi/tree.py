"""The entries of one pi session. Each request sent the path from the root to its entry."""

from collections import defaultdict
from dataclasses import dataclass

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Gap, Place, Turn
from ctxprof.readers.builder import Mark, ThreadBuilder
from ctxprof.readers.content import blocks, fields, overflow
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.pi import messages

_MESSAGES = ("message", "message_end", "branch_summary", "custom_message")  # `pi --mode json` prints the second
_NOT_SENT = ("model_change", "thinking_level_change", "custom", "label", "session_info", "usage")
_FAILED = ("aborted", "error")


@dataclass(slots=True, eq=False)
class _TreeEntry:
    parent: "_TreeEntry | None"
    blocks: list[Block]
    history: Mark  # with this entry in it
    is_message: bool


class Tree:
    def __init__(self, header: Json) -> None:
        self.id = fields.name(header.get("id"))
        self.builder = ThreadBuilder(self.id or "main")
        # A fork copies its parent's entries, which keep their times.
        is_fork = header.get("parentSession") or header.get("branchedFrom")
        self._forked_at = fields.seconds(header.get("timestamp")) if is_fork else None
        self._resends_failed_replies = fields.count(header.get("version")) < 3
        self._effort = fields.name(header.get("thinkingLevel"))
        self.gaps: list[Gap] = []
        self._prefix = messages.PiPrefix()
        self._entries: dict[object, _TreeEntry] = {}
        self._leaf: _TreeEntry | None = None
        # A block and the copies that compactions made of it share one Place object.
        self._copies: dict[int, list[Block]] = defaultdict(list)
        self._indexed = 0

    def take(self, record: Json, at: Place) -> bool:
        """False for an entry of unknown type."""
        kind, time = record.get("type"), fields.seconds(record.get("timestamp"))
        id = fields.name(record.get("id")) or len(self._entries) + 1  # version 1 refers to entries by position
        if id in self._entries:
            return True
        if "parentId" in record:
            self._move_to(fields.name(record["parentId"]), at)
        message = fields.mapping(record.get("message")) or record | {"role": kind}
        inherited = bool(self._forked_at and time and time < self._forked_at)
        if inherited:
            self.builder.thread.kind = "fork"
        found: list[Block] = []
        if kind == "compaction":
            self._compact(record, time, at)
            if not inherited and not record.get("fromHook") and not messages.usage(record):
                self.gaps.append(Gap("side_calls", at, thread=self.builder.thread))
        elif kind == "context_edit":
            self._edit(record, at)
        elif kind == "thinking_level_change":
            self._effort = fields.name(record.get("thinkingLevel"))
        elif kind in _MESSAGES:
            found = self._message(message, time, at, inherited)
        if kind in (*_MESSAGES, "compaction", "usage") and message.get("role") != "assistant" and not inherited:
            self._bill_aside(message)
        self._leaf = self._entries[id] = _TreeEntry(self._leaf, found, self.builder.mark, kind in _MESSAGES)
        return kind in (*_MESSAGES, *_NOT_SENT, "compaction", "context_edit")

    def _move_to(self, parent_id: str | None, at: Place) -> None:
        # An entry whose parent was lost to damage goes on from the latest one.
        parent = self._entries.get(parent_id, self._leaf) if parent_id else None
        history = parent.history if parent else self.builder.start
        if history is not self.builder.mark:
            self.builder.return_to(history)
            self.builder.note("rewind", at)
        self._leaf = parent

    def _message(self, message: Json, time: float | None, at: Place, inherited: bool) -> list[Block]:
        builder, role = self.builder, message.get("role")
        if role == "system":
            self._prefix.update(message, at, builder)
            return []
        if role != "assistant":
            found = blocks.as_message(messages.input_blocks(message, at, builder.calls))
            builder.add(found, time)
            return found
        found = blocks.as_message(messages.output_blocks(message.get("content"), at, builder.calls))
        turn = self._turn(message, time, at)
        failed = turn.stop_reason in _FAILED
        if failed and not inherited:
            self.gaps += overflow.gaps(message.get("errorMessage"), at, builder.thread)
        if inherited or (failed and not turn.usage):
            blocks.keep_reasoning_size(found, turn.usage)
            builder.add(found, None if inherited else time)
        else:
            builder.request(turn, found)
        if failed and not self._resends_failed_replies:
            builder.drop(found)
            return []
        return found

    def _turn(self, message: Json, time: float | None, at: Place) -> Turn:
        started = fields.seconds(message.get("timestamp"))
        id = fields.name(message.get("responseId")) or (f"{self.id}:{started}" if self.id and started else None)
        turn = Turn(id, fields.name(message.get("model")), at, messages.usage(message), started=started, ended=time)
        turn.provider = fields.name(message.get("provider"))
        turn.effort = self._effort
        turn.stop_reason = fields.name(message.get("stopReason"))
        turn.output_final = turn.stop_reason not in _FAILED
        return turn

    def _bill_aside(self, holder: Json) -> None:
        """A summary, a tool's own requests or keeping the cache warm: spend, but no window of this thread."""
        if "usage" in holder and (usage := messages.usage(holder)) and (turns := self.builder.thread.turns):
            usage.model = fields.name(holder.get("model"))
            turns[-1].passes = turns[-1].billed
            turns[-1].passes.append(usage)

    def _compact(self, record: Json, time: float | None, at: Place) -> None:
        kept = self._kept(record)
        self.builder.compact(at)
        summary = blocks.plain_text("system", fields.text(record.get("summary")), at, Kind.SUMMARY)
        self.builder.add(blocks.as_message(summary), time)
        self.builder.restore(block for entry in reversed(kept) for block in entry.blocks)

    def _kept(self, compaction: Json) -> list[_TreeEntry]:
        """The entries that follow the summary, the newest first. It names the first of them, or repeats them all."""
        named = fields.name(compaction.get("firstKeptEntryId")) or fields.count(compaction.get("firstKeptEntryIndex"))
        first = self._entries.get(named)
        repeated = len(fields.mappings(compaction.get("retainedTail")))
        kept, entry = [], self._leaf
        while entry and (first or repeated):
            kept.append(entry)
            repeated -= entry.is_message
            if entry is first:
                return kept
            entry = entry.parent
        return [] if first else kept

    def _edit(self, record: Json, at: Place) -> None:
        """An earlier entry is left out from here on, or sent with other content."""
        builder, target = self.builder, self._entries.get(fields.text(record.get("targetId")))
        if not target or not target.blocks:
            return
        for block in builder.thread.blocks[self._indexed :]:
            self._copies[id(block.at)].append(block)
        self._indexed = len(builder.thread.blocks)
        live = [
            copy
            for block in target.blocks
            for copy in self._copies[id(block.at)]
            if copy.end > len(builder.thread.turns)
        ]
        if not live:
            return
        builder.drop(live)
        replacement, old = record.get("replacement"), live[-1]
        text, pictures = messages.flatten(fields.mapping(replacement).get("content", replacement))
        if old.segment in ("thinking", "tool_call"):
            old = Block("assistant", "", at, Kind.REPLY)
        new = Block(
            old.segment,
            text,
            at,
            old.kind,
            name=old.name,
            call=old.call,
            images=pictures,
            opens_message=True,
            copied=True,
        )
        target.blocks = [new] if text or pictures else []
        builder.add(target.blocks[:])
        builder.note("partial", at)
