"""What a newer, different result for the same target has replaced."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ctxprof.actions import output
from ctxprof.model.kinds import Kind
from ctxprof.model.rule import rule
from ctxprof.model.session import Block, Call
from ctxprof.model.waste import WasteItem
from ctxprof.waste.claims import LineClaim
from ctxprof.waste.excerpts import Excerpt, excerpts_of, replaced
from ctxprof.waste.inspection import Inspection
from ctxprof.waste.shown import Shown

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


def _old_reads(inspection: Inspection) -> Iterator[LineClaim]:
    if not (contested := _contested_files(inspection.thread.calls)):
        return
    files: dict[str, Shown] = defaultdict(Shown)
    edits: Counter[str] = Counter()
    # A note that a read is only a part of the file may have been split off from the result.
    partial = {block.at for block in inspection.blocks if block.kind is Kind.REMINDER and "PARTIAL" in block.text[:99]}

    def shown(path: str, turn: int) -> Shown:
        if files[path].until <= turn:  # as after a compaction
            files[path] = Shown()
        return files[path]

    for block in inspection.blocks:
        call = block.call
        if not call or contested.isdisjoint(call.action.paths):
            continue
        action = call.action
        if block.segment == "tool_call":
            if action.kind in ("write", "edit", "change") and output.succeeded(call):
                edits.update(action.paths)
                for path, _ in action.written:
                    yield from _supersede(inspection, shown(path, block.start), block, None)
        elif action.lines and not block.images and _shows_its_target(block, call):
            path = action.paths[0]
            excerpts = excerpts_of(inspection.texts[block], action.lines, edits[path], partial=block.at in partial)
            yield from _read_again(inspection, shown(path, block.start), list(excerpts))


def _read_again(inspection: Inspection, shown: Shown, excerpts: list[Excerpt]) -> Iterator[LineClaim]:
    """The excerpts of one read replace earlier ones, but never each other."""
    for excerpt in excerpts:
        yield from _supersede(inspection, shown, excerpt.block, excerpt)
    for excerpt in excerpts:
        shown.add(excerpt)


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


def _supersede(inspection: Inspection, shown: Shown, newer: Block, new: Excerpt | None) -> Iterator[LineClaim]:
    """Claim what a re-read covers or, with no excerpt, all that a write has replaced."""
    reason = "A later read shows these lines as they are now." if new else "The file was overwritten after this read."
    suspects = shown.at_odds_with(new) if new else shown.all()
    for old in suspects:
        turns = range(newer.start, min(old.block.end, newer.end))
        if not turns:
            shown.remove(old)
            continue
        lines = replaced(old, new) if new else range(len(old.lines))
        if lines and old.mark_replaced(lines, turns.stop):
            inspection.superseding.add(newer)
            yield LineClaim(old.block, range(old.offset + lines.start, old.offset + lines.stop), turns, newer, reason)
            if old.is_spent:
                shown.remove(old)
        else:
            shown.note_unrelated(old)


def _old_outputs(inspection: Inspection) -> Iterator[LineClaim]:
    # For each call and each thing that it printed, the results of all runs that printed it.
    outputs: dict[str, dict[int, list[Block]]] = defaultdict(dict)
    for call, blocks in _finished_views(inspection):
        printed = "\n".join([body for block in blocks if (body := inspection.texts[block].body)])
        signature = hash((printed, blocks[-1].images, output.exit_code(blocks[-1].call or call) or 0))
        start, end = blocks[-1].start, min([block.end for block in blocks])
        newer = max(blocks, key=lambda block: block.tokens)
        reason = f"The same {_VIEWS[call.action.kind]} was repeated and gave a different result."
        earlier = outputs[call.action.key]
        for other in [other for other in earlier if other != signature]:
            old = earlier.pop(other)
            if staying := [block for block in old if block.end > end]:
                earlier[other] = staying
            for block in old:
                text, turns = inspection.texts[block], range(start, min(block.end, end))
                if turns and (text.body or block.images):
                    inspection.superseding.update(blocks)
                    yield LineClaim(block, range(len(text.lines)), turns, newer, reason)
        earlier.setdefault(signature, []).extend(blocks)


def _finished_views(inspection: Inspection) -> Iterator[tuple[Call, list[Block]]]:
    """Each view or check that occurs more than once, with its results (a slow command's come through polls)."""
    calls = Counter([call.action.key for call in inspection.thread.calls])
    running: dict[Call, list[Block]] = {}
    for block in inspection.blocks:
        if block.segment != "tool_result" or not (last := block.call):
            continue
        call = last.origin
        action = call.action
        if action.kind not in _VIEWS or (action.lines and not block.images) or not action.key or calls[action.key] < 2:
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
    if not all(image.digest for image in block.images):
        return False
    if block.opaque or output.is_unchanged_stub(block) or output.process_id(call):
        return False
    if output.is_preview(block):
        return False
    if not call.result or block.text != call.result.text:  # a placeholder that the harness put in its place
        return False
    if call.action.kind == "check":  # a failure is what a check is for
        return not output.was_refused(call)
    return output.succeeded(call)
