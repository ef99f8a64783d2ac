"""What each kind of gap could change, and how to say so. Every command asks here, so that none decides for itself."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from ctxprof.model.session import Gap, GapKind

Measure = Literal["cost", "tokens", "peak", "waste", "tool_definitions", "findings"]
_EVERY: tuple[Measure, ...] = get_args(Measure)


class _Meaning(NamedTuple):
    changes: tuple[Measure, ...]
    noun: str
    sentence: str  # the blank is for so many of the noun
    remedy: str = ""


_MEANINGS: dict[GapKind, _Meaning] = {
    "subagents": _Meaning(_EVERY, "subagent run", "no transcript for {}", "keep the subagents' files with the session"),
    "files": _Meaning(_EVERY, "file", "could not read {}"),
    "calls": _Meaning(_EVERY, "model call", "at least {} that the file does not hold in a readable form"),
    "records": _Meaning(_EVERY, "record", "{} lost or damaged"),
    "content": _Meaning(("cost", "tokens", "peak", "waste"), "attachment", "{} of unknown size", "log the usage"),
    "refused": _Meaning(("peak",), "request", "{} that failed or went over the limit"),
    "side_calls": _Meaning(("cost", "tokens"), "side call", "the file omits {}, such as a compaction"),
    "prices": _Meaning(("cost",), "request", "no price for {}", "give one with --price"),
    "cache_writes": _Meaning(("cost",), "request", "cache writes, which cost more, are not logged for {}"),
    "growth": _Meaning(("waste", "findings"), "run", "most of what entered the window is unlogged in {}"),
}


def changes(gap: Gap) -> tuple[Measure, ...]:
    return tuple(measure for measure in _MEANINGS[gap.kind].changes if measure != "cost" or not gap.paid)


class Missing(NamedTuple):
    """The gaps of a session or of many, summed."""

    counts: Mapping[GapKind, int]
    measures: Sequence[Measure]  # those that may be too low

    @classmethod
    def of(cls, gaps: Iterable[Gap]) -> "Missing":
        return cls.sum(cls({gap.kind: gap.count}, changes(gap)) for gap in gaps)

    @classmethod
    def sum(cls, parts: Iterable["Missing"]) -> "Missing":
        counts: Counter[GapKind] = Counter()
        measures: set[Measure] = set()
        for part in parts:
            if part.counts:
                counts.update(part.counts)
                measures.update(part.measures)
        return cls({kind: counts[kind] for kind in _MEANINGS if counts[kind]}, sorted(measures))

    def hedge(self, measure: Measure) -> str:
        return "at least " if measure in self.measures else ""

    def sentences(self, *, remedies: bool = False) -> list[str]:
        """One for each kind, the gravest first."""
        found = []
        for kind, count in self.counts.items():
            _, noun, sentence, remedy = _MEANINGS[kind]
            text = sentence.format(f"{count:,} {noun}{'' if count == 1 else 's'}")
            found.append(f"{text}; {remedy}" if remedies and remedy else text)
        return found
