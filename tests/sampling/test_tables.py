"""Totals by turn and samples by block, and their arithmetic."""

import gc

import pytest
from pytest import approx

from ctxprof.model.kinds import Kind
from ctxprof.model.samples import Sample, Samples
from ctxprof.model.session import Compaction, Prompt, Thread, Usage
from ctxprof.model.timing import TimeStep, Timing
from ctxprof.model.totals import Totals
from ctxprof.model.waste import Span, WasteItem
from ctxprof.profiles import Profile, collector_paused
from ctxprof.sampling.turns import growth
from tests.sized_sessions import AT, FIXED, OUTPUT, READ, WRITE, Run

ROWS = [(("a",), 10, 2, 0.5, 3, 1), (("b",), 20, 0, None, 0, 0), (("a",), 100, 20, 0.25, 30, 2)]


def test_tables_are_merged_by_stack_each_times_its_weight():
    assert Samples.merge([ROWS, ROWS[:1]]).rows() == [(("a",), 120, 24, 1.25, 36, 4), ROWS[1]]
    assert Samples.merge([ROWS, ROWS[:1]], [2, 4]).rows() == [
        (("a",), 260, 52, 3.5, 78, 10),
        (("b",), 40, 0, None, 0, 0),
    ]
    assert Samples.merge([ROWS]).minus(Samples.merge([ROWS[:1]])).rows() == [ROWS[2], ROWS[1]]


def test_a_group_adds_up_its_parts_and_has_the_labels_of_the_first_most_carried():
    samples = Samples(Sample(*row, tokens=7) for row in [*ROWS, ROWS[2], (("c",), 0, 0, None, 0, 0)])
    for one in samples:
        one.block, one.thread, one.prompt = Run().prefix, Thread("own"), Prompt(None, 0, 1)
    a, c = samples.group(lambda one: None if one.stack == ("b",) else one.stack)
    assert (a.row(), a.tokens, len(a.parts)) == ((("a",), 210, 42, 1, 63, 5), 21, 3)
    for group, part in ((a, samples[2]), (c, samples[4])):
        assert (group.block, group.thread, group.prompt) == (part.block, part.thread, part.prompt)


def test_ranking_takes_an_unknown_price_for_the_least():
    samples = Samples(Sample(*row) for row in ROWS)
    assert [one.carried for one in samples.ranked()] == [100, 20, 10]
    assert [one.carried for one in samples.ranked("usd")] == [10, 100, 20]


def test_totals_add_up_but_for_the_peak():
    one = Totals(1, 1, 100, 150, 5, 10, 20, 40, 7, 3, 0, 0.5, 100)
    whole = Totals.sum([one, one._replace(peak_tokens=60)])
    assert whole == (2, 2, 200, 300, 10, 20, 40, 80, 14, 6, 0, 1, 100)
    assert (whole.redundant_ratio, whole.over_budget_ratio, whole.waste_ratio, whole.unlogged_ratio) == (
        0.1,
        0.2,
        0.3,
        0.4,
    )
    assert (Totals.sum([]), Totals().share(3)) == (Totals(), 3)


@pytest.mark.parametrize(("unpriced", "usd", "cost"), [(2, 0, None), (1, 0, 0), (2, 0.5, 0.5)])
def test_cost_is_unknown_only_if_nothing_has_a_price(unpriced, usd, cost):
    assert Totals(requests=2, unpriced_requests=unpriced, priced_usd=usd).cost_usd == cost


class Worked:
    """Three turns, whose windows are 1,100, 3,140 and 3,640 tokens."""

    def __init__(self):
        self.run = run = Run(1_000)
        self.prompt = run.add("user", 100)
        run.request(output=40)
        self.reply, self.call = run.add("assistant", 10, turn=0), run.add("tool_call", 30, turn=0)
        self.result = run.result(2_000)
        run.request()
        self.growth = run.add("unlogged", 500)
        run.request()
        self.profile, self.turns = Profile(run.session(), FIXED, "given"), run.thread.turns

    def with_waste(self, profile):
        thread = self.run.thread
        profile.waste = [
            WasteItem("stale", thread, self.result, [Span(1, 2, 300), Span(2, 3, 400)], "", redundant=True),
            WasteItem("bloat", thread, self.result, [Span(1, 3, 50)], ""),
        ]
        return profile


def test_each_turns_figures():
    worked = Worked()
    first, second, third = worked.turns
    second.passes, second.model = [Usage(60), second.usage], None
    third.usage = None
    profile = worked.with_waste(worked.profile)
    profile.bill.by_turn = {first: 0.25, third: 0.5}
    assert list(profile.by_turn.values()) == [
        (1, 1, 1_100, 1_100, 40, 0, 0, 1_000, 0, 0, 0, 0.25, 1_100),
        (1, 1, 3_140, 3_200, 0, 300, 50, 1_000, 2_040, 0, 1, 0, 3_140),
        (1, 0, 3_640, 3_640, 0, 400, 50, 1_500, 500, 500, 0, 0.5, 3_640),
    ]


@pytest.mark.parametrize(
    ("kept", "expected"),
    [
        ([0, 1, 2], [(3_000, 0, 0), (300, 0, 0), (20, 0, 0), (60, 0, 1), (4_000, 800, 0), (500, 0, 0)]),
        ([0], [(1_000, 0, 0), (100, 0, 0), (0, 0, 0), (0, 0, 1), (0, 0, 0), (0, 0, 0)]),
        ([1], [(1_000, 0, 0), (100, 0, 0), (10, 0, 0), (30, 0, 0), (2_000, 350, 0), (0, 0, 0)]),
    ],
)
def test_a_block_has_the_tokens_waste_and_calls_of_the_turns_that_count(kept, expected):
    worked = Worked()
    profile = worked.with_waste(worked.profile.part([worked.turns[index] for index in kept]))
    samples = profile.samples.where(lambda one: one.block.ref)
    assert [(one.carried, one.waste, one.calls) for one in samples] == expected
    assert [one.tokens for one in samples] == [1_000, 100, 10, 30, 2_000, 500]
    costs = [1_100 * WRITE + 40 * OUTPUT, 2_040 * WRITE + 1_100 * READ, 500 * WRITE + 3_140 * READ]
    assert (profile.totals.requests, samples.total().usd) == (len(kept), approx(sum(costs[index] for index in kept)))


def test_consumers_are_what_was_sent_or_paid_for_the_most_carried_first():
    run = Run(1_000)
    run.add("user", 5)
    run.drop(run.add("system", 9_000))
    small, large = run.result(600, target="a.py"), run.result(700, target="a.py")
    run.result(800, target="b.py")
    run.request(output=40)
    run.add("assistant", 40, turn=0)
    profile = Profile(run.session(), FIXED, "given")
    assert [one.carried for one in profile.consumers] == [1_300, 1_000, 800, 5, 0]
    assert [one.block for one in profile.consumers[0].parts] == [large, small]
    assert profile.consumers[-1].usd == approx(40 * OUTPUT)
    assert {name: size for name, size in profile.carried_by_segment.items() if size != 0} == {
        "user": 5,
        "tool_result": 2_100,
        "unlogged": 1_000,
    }


@pytest.mark.parametrize("kept", [3, 2])
def test_time_goes_to_results_to_what_the_model_wrote_and_to_stand_ins(kept):
    worked = Worked()
    thread, profile = worked.run.thread, worked.profile.part(worked.turns[3 - kept :])
    steps = [
        TimeStep(thread, 0, 8),
        TimeStep(thread, 0, 4),
        *[TimeStep(thread, 0, 2.5, worked.result.call, "tools")] * 2,
        TimeStep(thread, 1, 7),  # which wrote nothing
        TimeStep(thread, 1, 600, part="other"),
        TimeStep(thread, 2, 3, part="tools"),
        TimeStep(thread, 2, 601, part="other"),
        TimeStep(thread, 2, 20, part="user"),
    ]
    profile.timing = Timing(0, 0, 0, 0, 0, {}, [], steps)
    own = {one.block: one.seconds for one in profile.samples if one.block.ref and one.seconds}
    assert own == ({worked.reply: 3, worked.call: 9, worked.result: 5} if kept == 3 else {})
    others = profile.samples_with_waiting.where(lambda one: not one.block.ref)
    assert [(one.block.segment, one.block.kind, one.block.start, one.block.end, one.seconds) for one in others] == [
        ("assistant", Kind.REPLY, 1, 1, 7),
        ("unlogged", Kind.BETWEEN_STEPS, 1, 1, 603),
        ("user", Kind.WAITING, 2, 2, 621),
    ]
    assert {(one.thread, one.prompt, one.block.at, one.block.text) for one in others} == {
        (thread, *thread.prompts, AT, "")
    }
    assert profile.samples.total().seconds == 610 + sum(own.values())


def test_spend_with_no_request_counts_with_the_last_turn():
    worked = Worked()
    listed = 3_640 * WRITE + 4_240 * READ + 40 * OUTPUT
    whole, early = worked.profile, worked.profile.part(worked.turns[:2])
    whole.bill.unrequested = early.bill.unrequested = 2
    assert (whole.totals.cost_usd, whole.samples.total().usd) == approx((listed + 2, listed + 2))
    assert whole.counted_turns[worked.turns[2]].priced_usd == approx(2 + 500 * WRITE + 3_140 * READ)
    assert (early.unrequested_usd, early.totals.cost_usd < 1) == (0, True)
    last = whole.samples[-1]
    assert (last.thread, last.block.segment, last.block.at, last.block.end) == (worked.run.thread, "unlogged", AT, 0)
    assert whole.stacks.by_prompt(last) == (("tool", "spend with no request in the file"),)


@pytest.mark.parametrize(
    ("mark", "logged", "hidden"),
    [
        ("partial", [0, 0, 30, 40, 50], [0, 0, 0, 0, 800]),
        ("full", [0, 0, 30, 0, 50], [0, 0, 200, 0, 0]),
        ("rewind", [0, 0, 30, 0, 50], [0, 0, 200, 0, 0]),
    ],
)
def test_growth_is_counted_from_the_first_usage_and_from_each_restart(mark, logged, hidden):
    run = Run()
    for tokens in (10, 20, 30, 40, 50):
        run.add("user", tokens)
        run.drop(run.add("user", 999))  # never sent
        run.add("unlogged", 999)
        run.request()
    run.thread.turns[0].usage = None
    run.thread.compactions.append(Compaction(3, mark, AT))
    assert growth(run.session().threads[0], [3, 1_000, 1_200, 2_000, 1_800]) == (logged, hidden)


def test_the_peak_is_the_first_largest_window_of_any_thread():
    main = Run(1_000).work(2)
    child = Run(5_000, parent=main).work(2).work(1, 0)
    assert Profile(main.session(child), FIXED, "given").peak == (child.thread, 1)


@pytest.mark.parametrize("enabled", [False, True])
def test_the_collector_is_left_as_it_was(enabled):
    (gc.enable if enabled else gc.disable)()
    with collector_paused():
        during = gc.isenabled()
    after = gc.isenabled()
    gc.enable()
    assert (during, after) == (False, enabled)
