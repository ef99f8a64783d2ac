"""A session's samples, stacks, turns and prompts as packed tables. Each block is there once, with its span of turns."""

from functools import cache
from string import digits

from ctxprof.cost.token_rates import token_rates
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Prompt, Thread, Usage
from ctxprof.profiles import Profile
from ctxprof.render import wording
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.document import Json
from ctxprof.render.html.packing import FrameTree, Strings
from ctxprof.render.report.prompts import opening
from ctxprof.render.report.request import whole_numbers
from ctxprof.sampling.stacks import STACKS, By, without_lone_levels

_UNKNOWN = -1


class SessionTables:
    def __init__(self, profile: Profile, disclosure: Disclosure, strings: Strings) -> None:
        self._profile = profile
        self._disclosure = disclosure
        self._strings = strings
        self._samples = profile.samples_with_waiting
        self._prompts: dict[Prompt | None, int] = {one.prompt: one.number for one in profile.prompts}
        self.threads = {thread: number for number, thread in enumerate(profile.session.threads)}
        self.rows = {one.block: row for row, one in enumerate(self._samples)}

    def packed(self) -> Json:
        name_of = cache(self._disclosure.frame)
        trees = {by: FrameTree(name_of) for by in STACKS}
        frames = self._strings.columns(**{by: self._frames(by, tree) for by, tree in trees.items()})
        texts = {one.block.ref: text for one in self._samples if (text := self._disclosure.text(one.block))}
        return {
            "samples": self._sample_table(),
            "sampleFrames": frames,
            "stacks": {by: tree.packed(self._strings) for by, tree in trees.items()},
            "threads": [self._thread(thread) for thread in self.threads],
            "turns": self._turn_table(),
            "prompts": self._prompt_table(),
            "waste": self._waste_table(),
            "wasteSpans": [[list(span) for span in item.spans] for item in self._profile.waste],
            "texts": texts,
        }

    def _thread(self, thread: Thread) -> Json:
        limit = self._profile.window_limit(thread) if thread.turns else None
        name = self._disclosure.thread(thread)
        return {"name": name, "limit": limit and limit.tokens, "limitInferred": bool(limit and limit.inferred)}

    def _frames(self, by: By, tree: FrameTree) -> list[int]:
        stacks = list(map(self._profile.stacks.by(by), self._samples))
        numbers = {stack: tree.place(shown) for stack, shown in without_lone_levels(stacks).items()}
        return [numbers[stack] for stack in stacks]

    def _sample_table(self) -> Json:
        blocks = [one.block for one in self._samples]
        file, place = cache(self._disclosure.file), cache(self._disclosure.place)
        stems = [block.ref.rstrip(digits) for block in blocks]
        return self._strings.columns(
            refStem=stems,
            refNumber=(int(block.ref.removeprefix(stem) or 0) for block, stem in zip(blocks, stems, strict=True)),
            thread=(self.threads[one.thread] for one in self._samples),
            prompt=(self._prompts.get(one.prompt, 0) for one in self._samples),
            size=(block.tokens for block in blocks),
            start=(block.start for block in blocks),
            end=(block.end for block in blocks),
            firstTurn=(block.first_turn for block in blocks),
            cause=map(_causing_turn, blocks),
            cost=whole_numbers(self._samples, "usd"),
            time=whole_numbers(self._samples, "seconds"),
            flags=map(_flags, blocks),
            file=(file(block.at.file) for block in blocks),
            line=(block.at.line or 0 for block in blocks),
            place=(place(block.at._replace(line=None)) for block in blocks),
        )

    def _turn_table(self) -> Json:
        profile = self._profile
        turns = [turn for thread in self.threads for turn in thread.turns]
        usages = [turn.usage or Usage() for turn in turns]
        rates = token_rates(profile.requests)
        return self._strings.columns(
            thread=(number for thread, number in self.threads.items() for _ in thread.turns),
            prompt=(self._prompts[prompt] for thread in self.threads for prompt in profile.causes.by_turn[thread]),
            activity=(turn.activity for turn in turns),
            input=(turn.input_tokens for turn in turns),
            output=(turn.output_tokens for turn in turns),
            reported=(turn.reported for turn in turns),
            cacheRead=(usage.cache_read for usage in usages),
            cacheWrite=(usage.cache_write for usage in usages),
            waste=(profile.by_turn[turn].waste_tokens for turn in turns),
            cost=(_microdollars(profile.bill.by_turn.get(turn)) for turn in turns),
            heldRate=(round(rates[turn].held * 1e12) for turn in turns),
            newRate=(round(rates[turn].new * 1e12) for turn in turns),
            writtenRate=(round(rates[turn].written * 1e12) for turn in turns),
        )

    def _prompt_table(self) -> Json:
        prompts = self._profile.prompts
        return self._strings.columns(
            thread=(self.threads[one.thread] for one in prompts),
            start=(one.prompt.start for one in prompts),
            end=(one.prompt.end for one in prompts),
            sent=(self._disclosure.time(one.time) for one in prompts),
            opening=(opening(one, self._disclosure) for one in prompts),
            done=map(wording.activities, prompts),
            limits=map(wording.limit_points, prompts),
            requests=(one.totals.requests for one in prompts),
            tokens=(one.totals.input_tokens for one in prompts),
            cost=(_microdollars(one.totals.cost_usd) for one in prompts),
            laterTokens=(one.later_tokens for one in prompts),
            laterCost=(_microdollars(one.later_usd) for one in prompts),
        )

    def _waste_table(self) -> Json:
        items, sentence = self._profile.waste, cache(self._disclosure.sentence)
        return self._strings.columns(
            sample=(self.rows[item.block] for item in items),
            other=(self.rows[item.other] if item.other else _UNKNOWN for item in items),
            rule=(item.rule for item in items),
            redundant=(item.redundant for item in items),
            reason=(sentence(item.reason) for item in items),
        )


def _causing_turn(block: Block) -> int:
    """The turn that a block's time belongs to: a result's is that of its call."""
    called = block.call.turn if block.call else None
    return block.first_turn if called is None else called


def _flags(block: Block) -> int:
    """As `linkSamples` in scripts/data/load.js reads them."""
    flags = (block.turn is not None, block.pinned, block.size_guessed, block.end_guessed, block.kind is Kind.WAITING)
    return sum(flag << place for place, flag in enumerate(flags))


def _microdollars(usd: float | None) -> int:
    return _UNKNOWN if usd is None else round(usd * 1e6)
