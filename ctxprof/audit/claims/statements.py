"""Splits an answer into what it asserts: sentences, bullets and table rows, but no plans, questions or denials."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Literal

from ctxprof.actions.wording import Lazy
from ctxprof.audit.evidence.values import Value, values_in
from ctxprof.audit.text import plain, sentences, term, terms
from ctxprof.audit.verbs import LIKE_AN_ORDER, SHORT_PASTS, deed_among, reports_work, root

# "I removed it" is a report. "It has been removed" may be something that the agent found, and "Removed in 2.0" a label.
Voice = Literal["report", "passive", "fragment"]

_LONGEST_SENTENCE = 600
_NOT_ASSERTED = Lazy(
    r"\b(?:if|once|when(?:ever)?|until|unless|whether|will|would|should|could|can|may|might|must|let me|let's|please"
    r"|(?:need|needs|want|going|plan|have|has|how) to|recommend|suggest|think|believe|probably|likely|seems?|expect"
    r"|makes?|ensures?|so that|before|previously|originally|e\.g|to (?:verify|confirm|check|get|keep|see)"
    r"|not|never|unable|cannot|neither|nor)\b|(?<!you)'(?:ll|d)\b|n't\b|\"(?!\w+\")"
)
_ADVERBS = r"(?:(?:also|just|now|already|then|all|both|since|\w+ly) ){0,3}(?:gone ahead and |went ahead and )?"
_VERB = r"(?:re-|double-|cross-)?([a-z]+(?:-[a-z]+)?)\b"
_I_DID = Lazy(rf"\b(?:i|we)(?:'ve| have)? {_ADVERBS}{_VERB}")
_DID = Lazy(rf"\W{{0,4}}(?:done\W{{1,4}}|[^:—]{{1,60}}(?::| —| -) )?{_ADVERBS}{_VERB}(?! (?:by|with|in \d)\b|:|-)")
_FILE_DID = Lazy(r"`?[\w./-]+\.\w+`? (?:now |also )?([a-z]+)\b")
_WAS_DONE = Lazy(rf"\b(?:been|is|are|was|were|got|\w+'s) {_ADVERBS}{_VERB}(?! by\b)")
_TERSE = Lazy(rf"\W{{0,4}}(?:[\w`./#-]+ ){{1,3}}?{_VERB}(?: successfully| to \S+)?[\s|.!]*$")
_AND_DID = Lazy(rf"(?:,| and| then) (?:i |(?:\S+ ){{1,3}}ha(?:s|ve) been )?{_ADVERBS}{_VERB}(?! by\b)")
_ITS_OBJECT = Lazy(r" ?(?:the|an?|all|your?|it|them|and|every|each|both|as|to)\b|[.!]$| `")
_LIGHT = frozenset(map(root, ("took", "made", "opened", "set", "copied")))  # their noun says what was done
_A_NOUN = Lazy(r"\ban? (?:(?:new|fresh|full) )?([a-z]+)")
_NOTHING = Lazy(r"\b(?:nothing|no|none)\b(?!,)")
_VAGUE = terms(
    "change fix work code file thing step task everything request now properly correctly well done first old"
)


class Statement:
    def __init__(self, text: str) -> None:
        self.text, self.said = text, plain(text)
        self.voice: Voice = "fragment"
        may_report = "ed" in self.said or not SHORT_PASTS.isdisjoint(self.said.rstrip(".!").split())
        self.verbs = list(self._verbs()) if may_report else []  # of the work it reports

    @cached_property
    def asserted(self) -> str:
        """Up to any denial, plan or quotation."""
        hedge = _NOT_ASSERTED.re.search(self.said)
        return self.said[: hedge.start()] if hedge else self.said

    @cached_property
    def terms(self) -> set[str]:
        """What it speaks of, without its verbs."""
        return terms(self.text) - _VAGUE - set(map(term, self.verbs))

    @cached_property
    def values(self) -> list[Value]:
        return [value for value in islice(values_in(self.text), 8) if value.start < len(self.asserted)]

    @cached_property
    def names(self) -> list[Value]:
        return [value for value in self.values if not value.is_number and value.shape not in ("day", "time", "year")]

    def _verbs(self) -> Iterator[str]:
        first = self._first_verb(self.said)
        said = self.asserted if first else ""
        if first and first[1] <= len(said) and not _NOTHING.re.search(said, 0, first[1] + len(" nothing")):
            yield (root(first[0]) in _LIGHT and deed_among(_A_NOUN.re.findall(said))) or first[0]
            yield from (more[1] for more in _AND_DID.re.finditer(said, first[1]) if reports_work(more[1]))

    def _first_verb(self, said: str) -> tuple[str, int] | None:
        if "I " in self.text or "i'v" in said or said.startswith("we"):
            for did in _I_DID.re.finditer(said):
                if reports_work(did[1]) or did[1] in LIKE_AN_ORDER:
                    self.voice = "report"
                    return did[1], did.end()
        if (bare := _DID.re.match(said)) and reports_work(bare[1]) and bare[1] != "given":
            self.voice = "report" if _ITS_OBJECT.re.match(said, bare.end()) and ":" not in bare[0] else "fragment"
            return bare[1], bare.end()
        if (own := _FILE_DID.re.match(said)) and reports_work(own[1]):
            return own[1], own.end()
        for done in _WAS_DONE.re.finditer(said.partition(", which")[0]):
            is_perfect = done[0].startswith(("been", "was", "were", "got")) or " now " in done[0]
            if reports_work(done[1]) or (is_perfect and done[1] in LIKE_AN_ORDER):
                self.voice = "passive" if is_perfect or " been " in said else "fragment"
                return done[1], done.end()
        terse = _TERSE.re.match(said) if len(said) < 70 else None
        return (terse[1], terse.end(1)) if terse and reports_work(terse[1]) else None


def statements(line: str) -> list[Statement]:
    if line.startswith(("#", "|-", "| -", "|:")):
        return []
    return [Statement(part) for part in sentences(line) if len(part) <= _LONGEST_SENTENCE and not part.endswith("?")]
