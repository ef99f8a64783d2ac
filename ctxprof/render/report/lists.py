"""What to cut and what to distrust, as lists of entries."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ctxprof import units
from ctxprof.model.advice import Recommendation
from ctxprof.model.audit import QUESTION_TITLES, QUESTIONS, VERDICTS, Claim, Evidence, Finding
from ctxprof.model.samples import Weight
from ctxprof.model.session import Block, Thread
from ctxprof.profiles import Profile
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.report.links import Link, Pick, to_block

_MOST_ENTRIES = 50  # of one group
_MOST_EVIDENCE = 3
_Item = TypeVar("_Item")


@dataclass(slots=True)
class ListEntry:
    badge: str  # a severity or a verdict
    title: str
    body: str
    link: Link | None
    figure: str = ""  # what it saves
    small_print: str = ""
    evidence: list[tuple[str, Link]] = field(default_factory=list)


@dataclass(slots=True)
class EntryGroup:
    title: str
    answer: str  # a few words that sum the entries up
    entries: list[ListEntry]
    left_out: int = 0
    minor: bool = False  # folded away until the reader asks


class Lists:
    def __init__(self, profile: Profile, disclosure: Disclosure) -> None:
        self._profile = profile
        self._disclosure = disclosure
        self._threads = {block: thread for thread in profile.session.threads for block in thread.blocks}

    def advice(self) -> list[EntryGroup]:
        """The recommendations, and then what stands outside their combined saving."""
        advice = self._profile.advice
        together = f"doing all {_saving(advice.combined_tokens, advice.combined_usd)}"
        answer = together if len(advice.recommendations) > 1 else "" if advice.recommendations else "none"
        others = [
            _group("Time savers", "they save time, not money", advice.time_savers, self._recommendation),
            _group("Trade-offs", "cheaper, but quality is not modelled", advice.trade_offs, self._recommendation),
            _group(
                "Not worth it", "fewer tokens, but a higher bill", advice.not_worth_it, self._recommendation, minor=True
            ),
        ]
        recommendations = _group("Recommendations", answer, advice.recommendations, self._recommendation)
        return [recommendations, *(group for group in others if group.entries)]

    def audit(self) -> list[EntryGroup]:
        """The questions that have findings, a line for those that have none, and then the hints and the claims."""
        audit = self._profile.audit
        groups: list[EntryGroup] = []
        clear: defaultdict[str, list[str]] = defaultdict(list)
        for question in (*QUESTIONS, None):
            title = QUESTION_TITLES[question] if question else "Other findings"
            if found := [one for one in audit.findings if one.question == question and one.severity != "low"]:
                answer = self._profile.missing.hedge("findings") + units.plural(len(found), "finding")
                groups.append(_group(title, answer, found, self._finding))
            elif question:
                clear[audit.answer_if_clear(question)].append(title.lower())
        groups += [EntryGroup(answer.capitalize(), ", ".join(titles), []) for answer, titles in clear.items()]
        if hints := [one for one in audit.findings if one.severity == "low"]:
            groups.append(_group("Hints", f"{len(hints):,} of low severity", hints, self._finding, minor=True))
        for verdict in VERDICTS:
            if claims := [one for one in audit.claims if one.verdict == verdict]:
                title, answer = f"{verdict.capitalize()} claims", f"{len(claims):,} of {len(audit.claims):,}"
                groups.append(_group(title, answer, claims, self._claim, minor=verdict != "contradicted"))
        return groups

    def _recommendation(self, one: Recommendation) -> ListEntry:
        title = self._disclosure.quote(one.title, one.headline)
        return ListEntry(
            one.severity,
            title,
            self._disclosure.sentence(one.action),
            self.to_cause(one, title),
            figure=_saving(one.saved_tokens, one.saved_usd, one.saved_seconds),
            small_print=one.assumption and f"Assumed: {self._disclosure.sentence(one.assumption)}",
        )

    def to_cause(self, one: Recommendation, title: str) -> Link | None:
        """To the blocks that the change would cut, or else to the turns that it would make cheaper."""
        behind = f"What is behind “{title}”"
        if one.blocks:
            link = self._to_block(one.blocks[0], one.thread, one.turns[0] if one.turns else 0)
            weight: Weight = "usd" if one.saved_usd else "seconds" if one.saved_seconds else "carried"
            named = link.block if one.names else None
            return link._replace(block=named, pick=Pick(behind, one.blocks), weight=weight)
        if one.thread and one.turns:
            return Link(one.thread, one.turns[0], pick=Pick(behind, turns=[(one.thread, turn) for turn in one.turns]))
        return None

    def _finding(self, one: Finding) -> ListEntry:
        return ListEntry(
            one.severity,
            self._disclosure.quote(one.text, _in_words(one.rule)),
            self._disclosure.sentence(one.check),
            Link(one.thread, one.turn, one.block),
            small_print=" · ".join(filter(None, [one.rule, self._disclosure.place(one.at)])),
            evidence=self._evidence(one.evidence, one.thread, one.turn),
        )

    def _claim(self, one: Claim) -> ListEntry:
        return ListEntry(
            one.verdict,
            self._disclosure.quote(one.text, "A statement in the agent's answer"),
            self._disclosure.quote(one.reason),
            Link(one.thread, one.turn, one.block),
            evidence=self._evidence(one.evidence, one.thread, one.turn),
        )

    def _evidence(self, evidence: list[Evidence], thread: Thread, turn: int) -> list[tuple[str, Link]]:
        found = []
        for one in evidence[:_MOST_EVIDENCE]:
            quote = self._disclosure.prose(one.quote)
            name = f"{self._disclosure.name(one.block.label)} {self._disclosure.target(one.block)}".strip()
            link = self._to_block(one.block, thread, turn)._replace(quote=quote)
            found.append((quote or f"{name} ({one.block.ref})".strip(), link))
        return found

    def _to_block(self, block: Block, thread: Thread | None, turn: int) -> Link:
        """`turn` counts in `thread`, which need not be the block's own."""
        own = self._threads[block]
        return to_block(own, block, turn if own is thread else 0)


def _group(
    title: str, answer: str, items: Sequence[_Item], entry: Callable[[_Item], ListEntry], *, minor: bool = False
) -> EntryGroup:
    shown = items[:_MOST_ENTRIES]
    return EntryGroup(title, answer, [entry(item) for item in shown], len(items) - len(shown), minor)


def _saving(tokens: int, usd: float | None, seconds: float | None = None) -> str:
    if usd is not None and usd < 0:
        return f"cuts about {units.tokens(tokens)} tokens, but costs {units.usd(-usd)} more"
    parts = ["" if usd is None else units.usd(usd), f"{units.tokens(tokens)} tokens" if tokens > 0 else ""]
    parts.append(units.duration(seconds) if seconds else "")
    return f"saves about {' and '.join(filter(None, parts))}" if any(parts) else ""


def _in_words(rule: str) -> str:
    return rule.replace("-", " ").replace("_", " ").capitalize()
