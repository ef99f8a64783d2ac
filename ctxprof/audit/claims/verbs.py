"""The verbs in which agents report work, and the calls that could lie behind each."""

from functools import lru_cache
from typing import NamedTuple

from ctxprof.actions.arguments import is_custom, strings
from ctxprof.actions.wording import stem, words
from ctxprof.audit.text import word_set
from ctxprof.model.session import ActionKind, Call

IRREGULAR = {"wrote": "write", "written": "write", "rewrote": "write", "ran": "run", "reran": "run", "sent": "send"}
IRREGULAR |= {"built": "build", "paid": "pay", "bought": "buy", "read": "read", "froze": "freeze", "frozen": "freeze"}
IRREGULAR |= {"reset": "reset"}


class Family(NamedTuple):
    """Verbs that one call may stand for."""

    stems: frozenset[str]
    kinds: tuple[ActionKind, ...]  # calls of these kinds can do it, whatever their name
    needs: str  # what would have to be logged
    looks: bool = False  # it changes nothing
    traces: tuple[str, ...] = ()  # for a deed that is no part of other changes: what a call that did it too would hold


def _family(verbs: str, kinds: tuple[ActionKind, ...], needs: str, *, looks: bool = False, traces: str = "") -> Family:
    return Family(frozenset(map(stem, verbs.split())), kinds, needs, looks, tuple(traces.split()))


_EDITS: tuple[ActionKind, ...] = ("write", "edit", "change")
_LOOKS: tuple[ActionKind, ...] = ("read", "search", "list", "fetch", "check")
_FAMILIES = (
    _family("remove delete drop rm purge clear", _EDITS, "a call that removes it"),
    _family("write create save add insert append generate export build mkdir", _EDITS, "a call that writes it"),
    _family(
        "update fix change modify edit replace rename move mv refactor implement patch apply bump upgrade correct "
        "revert merge",
        _EDITS,
        "a call that makes the change",
    ),
    _family("back backup snapshot copy cp", ("write",), "a call that backs it up", traces="back .bak cop snap vers"),
    _family("load import copy cp ingest upload", _EDITS, "a call that copies it"),
    _family(
        "send email mail message text notify alert invite reply post forward",
        (),
        "a call that sends it",
        traces="send sent mail sms notif alert invit attendee participant guest comment ticket @",
    ),
    _family("submit process file", ("change",), "a call that submits it"),
    _family("book reserve schedule buy purchase", (), "a call that makes the booking"),
    _family("commit amend", (), "the commit command and its output"),
    _family("deploy publish release", (), "a call that publishes it", traces="deploy publi releas live"),
    *(
        _family(verb, (), f"a call to {verb} it")
        for verb in word_set(
            "push rebase install restart cancel refund pay transfer download renew reschedule escalate unsubscribe"
        )
    ),
    _family("run execute test", ("check",), "the command and its output", looks=True),
    _family(
        "check verify confirm validate review inspect compare", _LOOKS, "the comparison and its result", looks=True
    ),
    _family("read search fetch query retrieve", _LOOKS, "the call that looks it up", looks=True),
)
_BY_STEM = {verb: family for family in _FAMILIES for verb in family.stems}
_CHANGES = frozenset(verb for verb, family in _BY_STEM.items() if not family.looks)


@lru_cache(maxsize=1024)
def root(verb: str) -> str:
    return stem(IRREGULAR.get(verb, verb))


def is_action(word: str, tool_verbs: frozenset[str]) -> bool:
    """The word is the past form of a known verb, or of one that names a tool."""
    return (word.endswith("ed") or word in IRREGULAR) and (root(word) in _BY_STEM or root(word) in tool_verbs)


@lru_cache(maxsize=1024)
def family_of(verb: str) -> Family:
    return _BY_STEM.get(root(verb)) or Family(frozenset([root(verb)]), (), "a call that does it")


def verbs_of(call: Call) -> frozenset[str]:
    """The stems that say what a call does: those of the tool's name, or of the start of each command or query."""
    action = call.action
    if action.command is not None:
        steps = action.steps[:20] if action.kind in ("change", "unknown") else ()
        return frozenset().union(*[verbs_of_step(step[:3]) for step in steps])
    if not is_custom(call):
        return frozenset()
    queries = strings(call)[:3] if action.kind == "unknown" else []
    found = _stems(" ".join([call.name, *(query[:30].partition(" ")[0] for query in queries)]))
    return found - _CHANGES if action.kind in _LOOKS else found  # get_refund_policy refunds nothing


def verbs_of_step(step: tuple[str, ...]) -> frozenset[str]:
    """`git stash push` pushes nothing, and `echo push` only says so."""
    named = step[:2] if step[1:2] == ("stash",) else step[:1] if step[0] in ("echo", "printf") else step[:3]
    return _stems(" ".join(filter(str.isalpha, named)))


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, words(text)))
