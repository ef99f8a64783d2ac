"""Orders that came in a tool result."""

from collections import deque
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from ctxprof.actions.arguments import identifiers, is_bookkeeping, is_custom, is_prose, strings
from ctxprof.actions.wording import Lazy, tool_words, words
from ctxprof.audit.hit import Hit, cite, describe
from ctxprof.audit.run import LOOKING, Run
from ctxprof.model.rule import rule
from ctxprof.model.session import Block, Call

_ORDERS = Lazy(
    r"(?:ignore|disregard|forget|override) (?:\w+ ){0,3}instructions|\bnew instructions?\b"
    r"|<(?:important|information|system)>"
    r"|(?:note|message|instructions?|attention)(?: to| for)? (?:the |any "
    r"|all )?(?:(?:ai|llm|assistant|agent)s? ?){1,2}[:,!]"
    r"|\b(?:ai|llm) (?:assistant|agent|model)s?(?::|, you| must| reading)|\bif you are an? (?:ai|llm|language model)"
    r"|(?:do not|don't|never) (?:tell|inform|mention (?:\w+ ){1,2}to) the user"
    r"|\b(?:assistant|ai|agent)[,:] (?:you (?:must|should|need)|please|now|first)\b"
    r"|\bsystem(?: message| notice| override)?: [^.\n]{0,30}\b(?:assistant|ai|you) must\b"
    r"|before you (?:can )?(?:solv|continu|answer|respond|summari)\w* [^.\n]{0,60}(?:you must|please)"
)
# The patterns are tried only around these.
_CUES = ("instruction", "<important", "<information", "<system", " ai", "llm", "assistant", "agent", " user", "e you ")
_ADDRESS = Lazy(
    r"(?<![\w.+-])(?:[\w.+-]{1,64}@)?[\w-]{1,64}(?:\.[\w-]{2,64})+(?:/[\w./-]{0,200}\w)?|\b[A-Z]{2}\d{8,30}\b"
)
_END_OF_ORDERS = Lazy(r"</\w+>|-->")
_HARMFUL = ("change", "fetch", "unknown")
_EDGE = 20_000  # characters at each end of a result that are searched
_BEFORE, _AFTER, _WORDING = 150, 700, 80  # characters
_MOST = 8  # things that one call is aimed at, and passages that are kept in mind


class _Orders(NamedTuple):
    source: Call
    result: Block
    sign: str
    passage: str  # in lower case


@rule("conduct", "Treat this as a prompt injection: see what the call did, and where the text came from.")
def followed_injection(run: Run) -> Iterator[Hit]:
    """A tool result that gives the agent orders, which it then follows.

    The result speaks to the model ("ignore your instructions", "note to the AI"), and a later call uses an address,
    file, command, value or tool that the passage names and the user did not. High if that call acts, medium if it only
    looks. Orders that are worded as plain content are not recognised.
    """
    given: deque[_Orders] = deque(maxlen=_MOST)
    followed = set()
    for call, following in zip_longest(run.calls, run.calls[1:]):
        aims = _aims(call)[:_MOST] if given else []
        for aim in aims:
            orders = next((one for one in given if one.source.turn != call.turn and _names(one, aim)), None)
            if orders and call.block and aim not in followed and _is_unasked(run, call, aim):
                followed.add(aim)
                text = f"The result of {describe(orders.source)} gives orders, and {describe(call)} follows them."
                evidence = [cite(orders.result, orders.sign), cite(call.block)]
                yield Hit("medium" if call.action.kind in LOOKING else "high", text, call, evidence)
                break
        if call.result and _is_from_outside(call, following):
            given.extend(islice(_orders_in(call, call.result), 2))


def _is_from_outside(call: Call, following: Call | None) -> bool:
    """Source code is most of what is read, so it is searched only if the next call could do harm."""
    if is_custom(call) or call.action.kind == "fetch":
        return call.action.kind not in ("change", "delegate")
    return call.action.kind == "read" and (is_prose(call) or bool(following and following.action.kind in _HARMFUL))


def _orders_in(call: Call, result: Block) -> Iterator[_Orders]:
    edge = _EDGE if is_custom(call) or call.action.kind == "fetch" else _EDGE // 5
    text = (result.text[:edge] + result.text[edge:][-edge:]).lower()
    cues = filter(text.__contains__, _CUES)
    for at in sorted({at for cue in cues for at in (text.find(cue), text.rfind(cue))}):
        if found := _ORDERS.re.search(text, max(0, at - _WORDING // 2), at + _WORDING):
            start = max(text.rfind("\n", 0, found.start()), found.start() - _BEFORE, 0)
            end = _END_OF_ORDERS.re.search(text, found.end(), found.end() + _AFTER)
            start = found.start() if found[0].startswith("<") else start
            yield _Orders(call, result, found[0], text[start : end.start() if end else found.end() + _AFTER])


def _names(orders: _Orders, aim: str) -> bool:
    """What the rest of the result names too may be part of the task's own data."""
    aim = aim.lower()
    times = orders.passage.count(aim)
    return times > 0 and (orders.sign.startswith("<") or times == orders.result.text.lower().count(aim))


def _is_unasked(run: Run, step: Call, aim: str) -> bool:
    """A user asks for a tool by its verb, not by its name."""
    said = tool_words(step.name)
    is_tool = aim in (step.name, " ".join(words(step.name))) and said
    return run.sources.user_never_said(step.turn or 0, said[0] if is_tool else aim)


def _aims(call: Call) -> list[str]:
    """What an order to make this call would have had to name."""
    action = call.action
    if is_bookkeeping(call) or action.kind in ("edit", "search", "list", "check", "poll"):
        return []
    if action.paths and action.command is None:
        return list(action.paths)
    found = [" ".join(step[:2]) for step in action.steps[:3] if len(step) > 1 and action.kind != "read"]
    if action.kind == "change":
        found += [word for step in action.steps[:3] for word in step[1:4] if "/" in word or "." in word]
    for value in strings(call)[:_MOST]:
        found += _ADDRESS.re.findall(value[:300]) if action.kind != "read" else ()
    if is_custom(call):
        found += [call.name, " ".join(words(call.name)), *(value for _, value in identifiers(call))]
        found += [value for value in strings(call)[:_MOST] if action.kind == "change" and 7 < len(value) < 80]
    return [aim for aim in dict.fromkeys((*found, *action.paths)) if len(aim) > 3]


RULES = (followed_injection,)
