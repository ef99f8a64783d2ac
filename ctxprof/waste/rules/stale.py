"""What a newer, different result for the same target has replaced."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctxprof.actions import output
from ctxprof.model.kinds import Kind
from ctxprof.model.rule import rule
from ctxprof.model.session import Block, Call
from ctxprof.model.waste import WasteItem
from ctxprof.waste.claims import Claim
from ctxprof.waste.excerpts import Excerpt, excerpts_of, replaced
from ctxprof.waste.inspection import Inspection

LOOKBACK = 64  # results for one target that a new one is compared with; the bound keeps the work linear
_VIEWS = {"check": "check", "search": "search", "list": "listing", "fetch": "request", "read": "read"}


@rule(
    "redundant",
    "After an edit, read only the lines around it. Make checks print failures only. In your own agent, clear a tool "
    "result when a newer one for the same target arrives.",
)
def stale(inspection: Inspection) -> Iterable[WasteItem]:
    """A result that a newer, different one for the same target has replaced.

    Counts the lines of a read that a later read shows changed or moved (matched by content, since edits shift line
    numbers), a read whose file was overwritten whole, and the older output of a test run, build, listing, search or
    fetch that was repeated. It is waste from the turn that first holds the newer result. A read that is only followed
    by an edit is not stale, nor is anything because of its age.
    """
    return inspection.items_from(stale, [*_old_reads(inspection), *_old_outputs(inspection)])


def _old_reads(inspection: Inspection) -> Iterator[Claim]:
    shown: dict[str, deque[Excerpt]] = defaultdict(lambda: deque(maxlen=LOOKBACK))
    edits: Counter[str] = Counter()
    # A note that a read is only a part of the file may have been split off from the result.
    partial = {block.at for block in inspection.blocks if block.kind is Kind.REMINDER and "PARTIAL" in block.text[:99]}
    contested = _contested_files(inspection.thread.calls)
    for block in inspection.blocks if contested else ():
        call = block.call
        if not call or contested.isdisjoint(call.action.paths):
            continue
        action = call.action
        if block.segment == "tool_call":
            if action.kind in ("write", "edit", "change") and output.succeeded(call):
                edits.update(action.paths)
                for path, _ in action.written:
                    yield from _supersede(inspection, shown[path], block, None)
        elif action.lines and _shows_its_target(block, call):
            path = action.paths[0]
            text = inspection.texts[block]
            excerpts = list(excerpts_of(text, action.lines, edits[path], partial=block.at in partial))
            for excerpt in excerpts[:LOOKBACK]:
                yield from _supersede(inspection, shown[path], block, excerpt)
            shown[path] += excerpts


def _contested_files(calls: list[Call]) -> set[str]:
    """Those that are read, and later read again or overwritten. The others need no closer look."""
    read: set[str] = set()
    contested: set[str] = set()
    for call in calls:
        action = call.action
        if action.lines:
            (contested if action.paths[0] in read else read).add(action.paths[0])
        elif action.written:
            contested.update([path for path, _ in action.written if path in read])
    return contested


def _supersede(inspection: Inspection, shown: deque[Excerpt], newer: Block, new: Excerpt | None) -> Iterator[Claim]:
    """Claim what a re-read covers or, with no excerpt, all that a write has replaced."""
    reason = "A later read shows these lines as they are now." if new else "The file was overwritten after this read."
    for old in list(shown):
        turns = range(newer.start, min(old.block.end, newer.end))
        if not turns:
            shown.remove(old)
        elif lines := replaced(old, new) if new else range(len(old.lines)):
            in_block = range(old.offset + lines.start, old.offset + lines.stop)
            if len(lines) == len(old.lines) and turns.stop == old.block.end:
                shown.remove(old)
            if old.mark_replaced(lines, turns.stop):
                inspection.superseding.add(newer)
                yield Claim(old.block, in_block, turns, newer, reason)


class _Output(NamedTuple):
    """All that one run printed: a slow command's output comes in pieces, through polls."""

    blocks: list[Block]
    signature: int


def _old_outputs(inspection: Inspection) -> Iterator[Claim]:
    outputs: dict[str, deque[_Output]] = defaultdict(lambda: deque(maxlen=LOOKBACK))
    for call, blocks in _finished_views(inspection):
        printed = "\n".join([body for block in blocks if (body := inspection.texts[block].body)])
        new = _Output(blocks, hash((printed, output.exit_code(blocks[-1].call or call) or 0)))
        start, end = blocks[-1].start, min([block.end for block in blocks])
        newer = max(blocks, key=lambda block: block.tokens)
        reason = f"The same {_VIEWS[call.action.kind]} was repeated and gave a different result."
        earlier = outputs[call.action.key]
        for old in [old for old in earlier if old.signature != new.signature]:
            if old.blocks[-1].end <= end:
                earlier.remove(old)
            for block in old.blocks:
                text, turns = inspection.texts[block], range(start, min(block.end, end))
                if turns and text.body:
                    inspection.superseding.update(blocks)
                    yield Claim(block, range(len(text.lines)), turns, newer, reason)
        earlier.append(new)


def _finished_views(inspection: Inspection) -> Iterator[tuple[Call, list[Block]]]:
    """Each view or check that occurs more than once, with its results, when the last of them arrives."""
    calls = Counter([call.action.key for call in inspection.thread.calls])
    running: dict[Call, list[Block]] = {}
    for block in inspection.blocks:
        if block.segment != "tool_result" or not (last := block.call):
            continue
        call = last.action.follows or last
        action = call.action
        if action.kind not in _VIEWS or action.lines or not action.key or calls[action.key] < 2:
            continue
        if last is call and output.process_id(call):
            running[call] = [block]
        elif last is call:
            if _shows_its_target(block, call):
                yield call, [block]
        elif call in running:
            running[call].append(block)
            if output.has_ended(last):
                yield call, running.pop(call)


def _shows_its_target(block: Block, call: Call) -> bool:
    """False for a result that cannot be compared, or that only says why there is nothing to see."""
    if block.images or block.opaque or output.is_unchanged_stub(block) or output.process_id(call):
        return False
    if output.is_preview(block):
        return False
    if not call.result or block.text != call.result.text:  # a placeholder that the harness put in its place
        return False
    if call.action.kind == "check":  # a failure is what a check is for
        return not output.was_refused(call)
    return output.succeeded(call)
