"""The later copy of text that the window already holds."""

from collections.abc import Iterable, Iterator

from ctxprof import tokens
from ctxprof.actions import output
from ctxprof.model.rule import rule
from ctxprof.model.session import Block
from ctxprof.model.waste import WasteItem
from ctxprof.waste.claims import LineClaim
from ctxprof.waste.inspection import Inspection
from ctxprof.waste.runs import RUN_LINES, repeated_runs
from ctxprof.waste.text import Text

MIN_TOKENS = 20
_CHANGES = ("write", "edit", "change")
_SURELY_ENOUGH = 400  # characters that need no counting


@rule(
    "redundant",
    "Tell the agent not to re-read what it has read or written. In your own agent, answer a repeated call with a "
    "pointer to the earlier result, and inject a reminder once.",
)
def duplicate(inspection: Inspection) -> Iterable[WasteItem]:
    """The later copy of text that is already in the window.

    Counts a whole block, or a run of 5 or more non-blank lines, of at least 20 tokens, whichever tool brought it. Line
    numbers and volatile headers are ignored. It applies to tool results, injected text and pasted text; the earlier
    copy may also be a file that the agent wrote. It is waste for as long as the earlier copy stays. Polls with new
    output and the results of calls that change something are left alone.
    """
    texts = [inspection.texts[block] for block in inspection.blocks if _holds_text(block)]
    stale = {
        inspection.texts[block]: [(claim.lines, claim.turns.start) for claim in claims]
        for block, claims in inspection.claims.items()
    }
    claims = list(_whole_copies(inspection, texts, stale))
    whole = {claim.block for claim in claims if claim.turns.stop == claim.block.end}
    settled = whole | _new_outputs(texts)
    for run in repeated_runs([text for text in texts if len(text.lines) >= RUN_LINES], stale):
        block, original = run.text.block, run.original.block
        if block not in settled and _may_be_copy(inspection, block):
            turns = range(block.start, min(block.end, run.until))
            claims.append(LineClaim(block, run.lines, turns, original, f"These lines were already {_place(original)}."))
    images = [claim for claim in _image_copies(inspection, texts, stale) if claim.block not in whole]
    return inspection.items_from(duplicate, [*_large_enough(inspection, claims), *images])


def _holds_text(block: Block) -> bool:
    """Whether the block can be either copy."""
    if block.segment == "tool_call":
        return bool(block.call and block.call.action.written)
    if block.opaque or block.segment not in ("tool_result", "system", "user"):
        return False
    if block.call and block.call.action.kind in _CHANGES and block.text.count("\n") < RUN_LINES:
        return False  # a bare confirmation
    return len(block.text) >= MIN_TOKENS // 2 or bool(block.images)


def _may_be_copy(inspection: Inspection, block: Block) -> bool:
    if block.pinned or block.segment == "tool_call" or block in inspection.superseding:
        return False
    return not block.call or not (block.call.action.kind in _CHANGES or output.is_unchanged_stub(block))


def _whole_copies(
    inspection: Inspection, texts: list[Text], stale: dict[Text, list[tuple[range, int]]]
) -> Iterator[LineClaim]:
    originals: dict[bytes, tuple[int, Block]] = {}  # of each text, the copy that stays longest, and until when
    for text in texts:
        block = text.block
        digest = text.lines.tobytes()
        until, original = originals.get(digest, (0, block))
        if until > block.start and _may_be_copy(inspection, block):
            turns = range(block.start, min(block.end, until))
            yield LineClaim(
                block,
                range(len(text.lines)),
                turns,
                original,
                f"The same {'image' if block.images else 'text'} was already {_place(original)}.",
            )
        own_until = min([turn for _, turn in stale[text]]) if text in stale else block.end
        if own_until > until:
            originals[digest] = own_until, block


def _image_copies(
    inspection: Inspection, texts: list[Text], stale: dict[Text, list[tuple[range, int]]]
) -> Iterator[LineClaim]:
    """Images that came again, whatever came with them."""
    originals: dict[int, tuple[int, Block]] = {}
    for text in texts:
        block = text.block
        for line in text.image_lines:
            until, original = originals.get(text.lines[line], (0, block))
            if until > block.start and original is not block and _may_be_copy(inspection, block):
                turns = range(block.start, min(block.end, until))
                yield LineClaim(
                    block, range(line, line + 1), turns, original, "The same image was already in the window."
                )
            own_until = min([turn for _, turn in stale[text]]) if text in stale else block.end
            if own_until > until:
                originals[text.lines[line]] = own_until, block


def _new_outputs(texts: list[Text]) -> set[Block]:
    """Results of polls and of repeated calls of unknown kind. What they share with the last may well be news."""
    found = set()
    asked_until: dict[str, int] = {}
    for text in texts:
        block = text.block
        if block.call and block.segment == "tool_result" and block.call.action.kind in ("poll", "unknown"):
            key = block.call.action.key
            if block.call.action.kind == "poll" or asked_until.get(key, 0) > block.start:
                found.add(block)
            asked_until[key] = max(block.end, asked_until.get(key, 0))
    return found


def _large_enough(inspection: Inspection, claims: list[LineClaim]) -> Iterator[LineClaim]:
    """A block's own size includes its header and framing, so short copies are counted afresh."""
    short: dict[str, list[LineClaim]] = {}
    for claim in claims:
        text = inspection.texts[claim.block]
        if text.length(claim.lines) >= _SURELY_ENOUGH or claim.lines.stop > text.image_lines.start:
            yield claim
        else:
            short.setdefault(text.bare(claim.lines), []).append(claim)
    if short:
        counter = tokens.counter_for(inspection.thread.turns[0].model, inspection.options.exact)
        for size, group in zip(counter.count(list(short)), short.values(), strict=True):
            if size >= MIN_TOKENS:
                yield from group


def _place(original: Block) -> str:
    return "in a file that the agent wrote" if original.segment == "tool_call" else "in the window"
