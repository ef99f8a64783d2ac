"""Results that the model saw only in part, or no longer had when it answered."""

from ctxprof.actions.arguments import is_custom
from ctxprof.actions.output import cuts
from ctxprof.actions.wording import Lazy
from ctxprof.audit.evidence.records import group_sizes
from ctxprof.audit.run import LOOKING, Exchange, Run, worked
from ctxprof.model.session import Block, Call

_EDGE = 400
_MORE_TO_COME = Lazy(
    r'"(?:has_?more|truncated|is_?truncated|incomplete_results)": ?true|"next_?(?:cursor|page|page_?token)": ?"\w'
    r"|[\[(](?:\w+ )?truncated\b|\b(?:output|results?|response) (?:was |is |are |were )?truncated"
    r"|showing (?:the )?(?:first )?\d+ of \d+|\d+ of \d+ (?:\w+ )?(?:shown|returned|listed)"
    r"|(?:[\[(…]|\.\.\. ?)(?:and |\+)?[\d,]{1,12} more (?:lines|rows|results|items|records)\b"
)
_PAGE, _PAGES = Lazy(r'(?:"page": ?|\bpage )(\d{1,6})\b'), Lazy(r'(?:"(?:total_?)?pages": ?|\bpage \d+ of )(\d{1,6})\b')
_TOTAL = Lazy(r'(?i)"total_?(?:count|results|records|hits|(?=".{0,80}"results"))": ?(\d{1,9})[,}\s]')
_KNOWS_OF_CUT = Lazy(r"truncat|partial|cut off|first \d|so far|at least|more (?:results|pages|exist)|not all|sample")


def knows_of_cut(exchange: Exchange) -> bool:
    return bool(_KNOWS_OF_CUT.re.search(exchange.answer_text.lower()))


def sign_of_more(result: Block) -> str:
    """The words in which a result says that it is not the whole."""
    text = result.text
    if lines := cuts(text):
        return text.split("\n", lines[0] + 1)[lines[0]][-80:]
    for edge in (text[:_EDGE], text[-_EDGE:]):
        said = edge.lower()
        if not any(cue in said for cue in ("more", "truncated", "incomplete", "next", "show", "page", " of ")):
            continue
        if sign := _MORE_TO_COME.re.search(said):
            return edge[sign.start() : sign.end()]
        page, pages = _PAGE.re.search(said), _PAGES.re.search(said)
        if page and pages and 0 < int(page[1]) < int(pages[1]):
            return pages[0]
    return ""


def last_look(exchange: Exchange) -> Call | None:
    """The last call, or the look that the last few changes went by."""
    for call in reversed(exchange.calls[-3:]):
        if call.action.kind in LOOKING:
            return call
        if not is_custom(call):
            break
    return next((call for call in exchange.calls[-1:] if call.action.kind == "unknown"), None)


def total_beyond(result: Block, exchange: Exchange) -> str:
    """The number of records that a result says there are, if it holds fewer and the answer does not give it."""
    total = _TOTAL.re.search(result.text, 0, _EDGE) if result.text.startswith("{") else None
    is_unsaid = total and total[1] not in exchange.answer_text.replace(",", "")
    return total[1] if total and is_unsaid and 0 < group_sizes(result.text)[0] < int(total[1]) else ""


def read_in_part(exchange: Exchange) -> list[Call]:
    """The reads of files that were read once, with more to come."""
    reads: dict[str, list[Call]] = {}
    for call in exchange.calls:
        if call.action.kind == "read" and worked(call):
            for path in call.action.paths:
                reads.setdefault(path, []).append(call)
    return [call for call, *again in reads.values() if not again and call.result and sign_of_more(call.result)]


def cleared(run: Run, exchange: Exchange) -> list[Call]:
    """The looks whose results had left the window by the answer, with no summary and no second look in their place."""
    turn, gone, kept = exchange.last_turn, [], set()
    for call in exchange.calls:
        if call.result and call.result.text and call.action.kind in ("read", "fetch", "search") and not call.failure:
            if call.result.end <= turn and call.turn != turn:
                gone.append(call)
            else:
                kept.add(call.action.target)
    if not gone:
        return []
    summarised = max((one.turn for one in run.thread.compactions if one.kind == "full" and one.turn <= turn), default=0)
    return [call for call in gone if call.action.target not in kept and (call.turn or 0) >= summarised]
