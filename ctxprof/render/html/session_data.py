"""The data of one session's page: each block once, with its span of turns."""

from collections.abc import Iterator
from functools import cache
from string import digits

from ctxprof.model.session import Block, Thread
from ctxprof.privacy import clean
from ctxprof.profiles import Profile
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.document import Json
from ctxprof.render.html.packing import ROOT, FrameTree, Strings, deltas, frame_id, packed_overview, packed_table
from ctxprof.render.report.headline import headline
from ctxprof.render.report.links import Link
from ctxprof.render.report.lists import Entry, Group, Lists
from ctxprof.render.report.request import whole_numbers
from ctxprof.render.report.tables import tables

_MOST_ROWS = 200
_COMPACTIONS = {
    "full": "Compaction: the history left the window",
    "partial": "Compaction: part of the history left the window",
    "rewind": "Rewind to an earlier point",
    "thinking": "Earlier thinking left the window",
}


def session_data(profile: Profile, disclosure: Disclosure) -> Json:
    packer = _Packer(profile, disclosure)
    lists = Lists(profile, disclosure)
    threads = profile.session.threads
    return {
        "kind": "session",
        **packed_overview(headline(profile, disclosure)),
        "priced": profile.bill.total is not None,
        "showCommand": disclosure.show_command(profile.options.tools),
        "advice": [packer.group(group) for group in lists.advice()],
        "audit": [packer.group(group) for group in lists.audit()],
        "tables": [
            packed_table(table, [packer.link(link) for link in links])
            for table, links in tables(profile, disclosure, _MOST_ROWS)
        ],
        "threads": [packer.thread(thread) for thread in threads],
        "waste": packer.waste(),
        "texts": {block.ref: clean(block.text) for thread in threads for block in thread.blocks}
        if disclosure.private
        else None,
        "frames": packer.tree.packed(),
        "strings": list(packer.strings),  # last, when everything has its number
    }


class _Packer:
    def __init__(self, profile: Profile, disclosure: Disclosure) -> None:
        self._profile = profile
        self._disclosure = disclosure
        self._name = cache(disclosure.name)
        self._costs = dict(
            zip([one.block for one in profile.samples], whole_numbers(profile.samples, "usd"), strict=True)
        )
        self._numbers = {thread: number for number, thread in enumerate(profile.session.threads)}
        self.strings = Strings()
        self.tree = FrameTree("whole session", self.strings)
        self._thread_frames = self._place_threads()
        self._frames = {block: self._place(block, thread) for thread in self._numbers for block in thread.blocks}
        self._marks: dict[Thread, list[list[object]]] = {thread: [] for thread in self._numbers}
        for link, kind, words in self._events():
            self._marks[link.thread].append([link.turn, kind, self.strings[words], link.block and link.block.ref])

    def _place_threads(self) -> dict[Thread, int]:
        """A lone root thread is the root frame itself. Children stand in groups, beside their parent's segments."""
        lone_root = sum(thread.parent is None for thread in self._numbers) == 1
        frames: dict[Thread, int] = {}
        for thread in self._numbers:
            kind = "subagents" if thread.is_subagent else "other threads"
            parent = self.tree.child(frames[thread.parent], kind, kind) if thread.parent else ROOT
            name = self._disclosure.thread(thread).removeprefix("subagent ")
            is_root = lone_root and not thread.parent
            frames[thread] = ROOT if is_root else self.tree.child(parent, thread, name)
        return frames

    def _place(self, block: Block, thread: Thread) -> int:
        frame = self.tree.segment(self._thread_frames[thread], block.segment)
        if block.label not in ("", block.segment):
            frame = self.tree.child(frame, block.label, self._name(block.label))
        return self.tree.child(frame, block.target, self._disclosure.target(block)) if block.target else frame

    def _events(self) -> Iterator[tuple[Link, str, str]]:
        for thread in self._numbers:
            for compaction in thread.compactions:
                if compaction.turn < len(thread.turns):
                    yield Link(thread, compaction.turn), "compaction", _COMPACTIONS[compaction.kind]
        for miss in self._profile.cache_misses:
            yield Link(miss.thread, miss.turn), "rebuild", f"Cache rebuild (cause: {miss.cause.replace('_', ' ')})"
        for one in self._profile.audit.findings:
            if one.severity != "low":
                yield Link(one.thread, one.turn, one.block), "finding", f"Finding ({one.severity}): {one.rule}"

    def thread(self, thread: Thread) -> Json:
        return {
            "name": self._disclosure.thread(thread),
            "frame": self._thread_frames[thread],
            "limit": self._profile.limit(thread),
            "prefixBlocks": sum(block.pinned for block in thread.blocks),
            "marks": self._marks[thread],
            "turns": self._turns(thread),
            "blocks": self._blocks(thread.blocks),
        }

    def _turns(self, thread: Thread) -> Json:
        costs = map(self._profile.bill.by_turn.get, thread.turns)
        return {
            "input": deltas(turn.input_tokens for turn in thread.turns),
            "output": [turn.output_tokens for turn in thread.turns],
            "reported": [int(turn.reported) for turn in thread.turns],
            "cost": [None if cost is None else round(cost * 1e6) for cost in costs],
            "waste": deltas(self._profile.by_turn[turn].waste_tokens for turn in thread.turns),
            "segments": {
                segment: deltas(sizes) for segment, sizes in self._profile.sizes[thread].items() if any(sizes)
            },
        }

    def _blocks(self, blocks: list[Block]) -> Json:
        file, place = cache(self._disclosure.file), cache(self._disclosure.place)
        stems = [block.ref.rstrip(digits) for block in blocks]
        return {
            "refStem": deltas(self.strings[stem] for stem in stems),
            "refNumber": deltas(int(block.ref.removeprefix(stem)) for block, stem in zip(blocks, stems, strict=True)),
            "frame": [self._frames[block] for block in blocks],
            "tokens": [block.tokens for block in blocks],
            "start": deltas(block.start for block in blocks),
            "end": deltas(block.end for block in blocks),
            "turnsSinceWritten": [block.start - block.first_turn for block in blocks],
            "cost": [self._costs.get(block, 0) for block in blocks],
            "file": deltas(self.strings[file(block.at.file)] for block in blocks),
            "line": deltas(block.at.line or 0 for block in blocks),
            "place": deltas(self.strings[place(block.at._replace(line=None))] for block in blocks),
        }

    def waste(self) -> Json:
        items, prose = self._profile.waste, cache(self._disclosure.sentence)
        return {
            "block": [item.block.ref for item in items],
            "rule": [self.strings[item.rule] for item in items],
            "spans": [[list(span) for span in item.spans] for item in items],
            "carried": [item.carried for item in items],
            "reason": [self.strings[prose(item.reason)] for item in items],
            "other": [item.other.ref if item.other else "" for item in items],
        }

    def link(self, link: Link | None) -> Json | None:
        if link is None:
            return None
        frame = link.block and (frame_id(self._frames[link.block]) if link.whole_target else link.block.ref)
        return {"thread": self._numbers[link.thread], "turn": link.turn, "frame": frame}

    def group(self, group: Group) -> Json:
        return {
            "title": group.title,
            "answer": group.answer,
            "entries": [self._entry(entry) for entry in group.entries],
            "leftOut": group.left_out,
            "minor": group.minor,
        }

    def _entry(self, entry: Entry) -> Json:
        return {
            "badge": entry.badge,
            "title": entry.title,
            "body": entry.body,
            "figure": entry.figure,
            "smallPrint": entry.small_print,
            "link": self.link(entry.link),
            "where": entry.link and self._disclosure.turn(entry.link.thread, entry.link.turn),
            "evidence": [{"quote": quote, "link": self.link(link)} for quote, link in entry.evidence],
        }
