"""The figures of a part of a session: one run, some days, or the requests that no other file holds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from ctxprof.history.records import Run, Tally
from ctxprof.model.audit import Finding
from ctxprof.model.profile import Profile
from ctxprof.model.session import Block, Segment, Thread, Turn
from ctxprof.model.waste import WasteItem
from ctxprof.privacy import excerpt

_NAME_WIDTH = 160


@dataclass(slots=True)
class Share:
    """What the blocks of one segment, tool and target come to."""

    block: Block  # the first of them
    calls: int = 0
    carried: int = 0
    wasted: int = 0
    cost: float | None = None

    def add(self, other: "Share") -> None:
        self.calls += other.calls
        self.carried += other.carried
        self.wasted += other.wasted
        if other.cost is not None:
            self.cost = (self.cost or 0) + other.cost


@dataclass(slots=True)
class Portion:
    """One run, as far as its requests are `kept`."""

    profile: Profile
    kept: dict[Thread, list[bool]] = field(default_factory=dict)  # the first thread is a root
    waste: defaultdict[Thread, list[WasteItem]] = field(default_factory=lambda: defaultdict(list))
    all_findings: list[Finding] = field(default_factory=list)

    def findings(self) -> list[Finding]:
        """Those of high and medium severity."""
        return [
            one
            for one in self.all_findings
            if one.severity != "low" and (flags := self.kept[one.thread])[min(one.turn, len(flags) - 1)]
        ]

    def tallies(self) -> Iterator[tuple[Turn, Tally]]:
        costs = self.profile.bill.by_turn
        for thread, flags in self.kept.items():
            windows = self.profile.windows[thread]
            changes = [0] * (len(flags) + 1)
            for item in self.waste[thread]:
                for start, end, tokens in item.spans if item.redundant else ():
                    changes[start] += tokens
                    changes[end] -= tokens
            rows = thread.turns, flags, accumulate(changes[:-1]), windows.waste, windows.segments["unlogged"]
            for turn, kept, redundant, wasted, unlogged in zip(*rows, strict=True):
                if kept:
                    sizes = turn.input_tokens, turn.billed_input_tokens, turn.output_tokens
                    waste = redundant, wasted - redundant, unlogged
                    price = int(turn not in costs), costs.get(turn, 0)
                    yield turn, Tally(1, int(turn.reported), *sizes, *waste, *price, turn.input_tokens)

    def run(self, tally: Tally) -> Run:
        root = next(iter(self.kept))
        steps = sum(sum(flags) for thread, flags in self.kept.items() if not thread.parent)
        scenario, reason = (text and short(text) for text in (root.scenario, root.stop_reason))
        return Run(short(root.id), scenario, root.passed, reason, steps, tally)

    def shares(self) -> dict[tuple[Segment, str, str], Share]:
        shares: dict[tuple[Segment, str, str], Share] = {}
        for thread, flags in self.kept.items():
            before = list(accumulate(flags, initial=0))  # how many kept requests precede each turn
            wasted: defaultdict[Block, int] = defaultdict(int)
            for item in self.waste[thread]:
                wasted[item.block] += sum(tokens * (before[end] - before[start]) for start, end, tokens in item.spans)
            costs = self.profile.bill.by_block if all(flags) else self._costs_of_part(thread, before)
            for block in thread.blocks:
                carried, cost = block.tokens * (before[block.end] - before[block.start]), costs.get(block)
                if not carried and not cost:
                    continue
                key = block.segment, block.label, block.target
                share = shares.get(key) or shares.setdefault(key, Share(block))
                share.calls += block.segment == "tool_call" and block.turn is not None and flags[block.turn]
                share.carried += carried
                share.wasted += wasted.get(block, 0)
                if cost is not None:
                    share.cost = (share.cost or 0) + cost
        return shares

    def _costs_of_part(self, thread: Thread, before: list[int]) -> dict[Block, float]:
        """What the kept requests cost, divided as the whole thread's cost is over the blocks that they touch."""
        bill, weights = self.profile.bill, {}
        for block in thread.blocks:
            first = block.first_turn
            if block in bill.by_block and first < block.end:
                weights[block] = bill.by_block[block] * (before[block.end] - before[first]) / (block.end - first)
        cost = sum(
            bill.by_turn.get(turn, 0) for turn, kept in zip(thread.turns, self.kept[thread], strict=True) if kept
        )
        whole = sum(weights.values())
        return {block: cost * weight / whole for block, weight in weights.items()} if whole else {}


def runs_of(profile: Profile) -> list[Portion]:
    """Each run in the session, with all its requests kept."""
    session = profile.session
    has_outcomes = any(one.scenario or one.stop_reason or one.passed is not None for one in session.threads)
    is_trace = not session.agent and (has_outcomes or "trace" in session.format)
    runs: list[Portion] = []
    run_of: dict[Thread, Portion] = {}
    for thread in session.threads:
        if not runs or (is_trace and not thread.parent):
            runs.append(Portion(profile))
        run_of[thread] = run_of.get(thread.parent, runs[-1]) if thread.parent else runs[-1]
        run_of[thread].kept[thread] = [True] * len(thread.turns)
    for item in profile.waste:
        run_of[item.thread].waste[item.thread].append(item)
    for finding in profile.audit.findings:
        run_of[finding.thread].all_findings.append(finding)
    return runs


def short(name: str) -> str:
    return name and excerpt(name, _NAME_WIDTH)
