"""Any verb in the past reports work. Those listed here say more: which calls could have done it."""

from functools import lru_cache

from ctxprof.actions.wording import stem
from ctxprof.audit.text import word_set

_IRREGULAR = dict(
    pair.split(":")
    for pair in word_set(
        "wrote:write written:write rewrote:write rewritten:write ran:run reran:run sent:send built:build paid:pay "
        "rebuilt:build bought:buy froze:freeze frozen:freeze made:make took:take taken:take gave:give "
        "given:give told:tell sold:sell threw:throw brought:bring gone:go undid:undo spun:spin"
    )
)
LIKE_AN_ORDER = word_set("set put read cut reset split shut let")  # past only after "I", or with "been"
SHORT_PASTS = LIKE_AN_ORDER.union(_IRREGULAR)


def _stems(verbs: str) -> frozenset[str]:
    return frozenset(map(stem, verbs.split()))


_EDITS = (
    _stems("revoke remove delete drop rm purge clear clean wipe"),
    _stems("write create save add insert append generate export mkdir"),
    _stems("update change modify edit replace set patch apply bump upgrade"),
    _stems("rename move mv"),
    _stems("fix implement refactor correct document extract simplify switch convert raise lower increase reduce wire"),
    _stems("load import copy cp ingest"),
)
# An edit cannot do these, and a call that does says so.
_DEEDS = (
    _stems("send email mail message text notify alert invite reply post forward ping comment tell page"),
    _stems("book reserve schedule buy purchase order"),
    _stems("deploy publish release ship"),
    _stems("back backup snapshot dump"),
    _stems("restart reload reboot"),
    _stems("remind reminder alarm"),
    _stems("commit amend"),
    _stems("pr pull"),
    *map(_stems, word_set("push tag merge rebase install cancel refund pay transfer upload download renew escalate")),
)
CHECKS = _stems("run execute test check verify confirm validate compare")
VERIFIES = CHECKS - {"run"}  # anything can be run
LOOKS = CHECKS | _stems("read review inspect search fetch query retrieve look examine open scan analyze analyse")
# These tell of what the agent thought, tried or left, or of how things were.
_IDLE = _stems(
    "try attempt need want notice identify detect discover expect assume use base follow keep consider decide "
    "mention note miss fail skip ignore leave understand realize suggest recommend propose plan receive encounter "
    "cause contain show return name list locate define design intend suppose require relate "
    "describe explain summarize detail include support allow interest finish complete start happen "
    "estimate observe learn determine trace focus prefer choose unchange untouch"
)


@lru_cache(maxsize=1024)
def root(verb: str) -> str:
    return stem(_IRREGULAR.get(verb, verb))


def reports_work(word: str) -> bool:
    is_past = (word.endswith("ed") and not word.endswith("eed") and len(word) > 4) or word in _IRREGULAR
    return is_past and root(word) not in _IDLE


@lru_cache(maxsize=1024)
def family(verb: str) -> frozenset[str]:
    """The stems by which a call may name this work."""
    return next((stems for stems in (*_EDITS, *_DEEDS) if root(verb) in stems), frozenset([root(verb)]))


def needs_its_own_call(verb: str) -> bool:
    return family(verb) in _DEEDS


def is_an_edit(verb: str) -> bool:
    return family(verb) in _EDITS


def deed_among(nouns: list[str]) -> str:
    """The work that "a snapshot was taken" or "I opened a PR" reports."""
    return next((noun for noun in nouns if family(noun) in _DEEDS and noun not in ("order", "text", "back")), "")
