"""The three stacks add up to the profile's totals: in every export, and in the page however it is narrowed."""

import gzip
import json
import re
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ctxprof
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.html.bundle import joined_scripts
from ctxprof.render.html.packing import packed_numbers
from ctxprof.render.html.session_data import session_data
from ctxprof.render.report.exports import BY_SUFFIX
from ctxprof.render.report.request import Report
from ctxprof.sampling.stacks import STACKS
from tests.helpers import CASES, ClaudeLog, tool_use
from tests.render.test_exports import message, varints

quick = settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
CALLS = [
    *(("Read", {"file_path": f"/app/{path}"}) for path in ("a.py", "src/a.py", "src/deep/b.py", "src/deep/c.py")),
    *(("Bash", {"command": command}) for command in ("git", "git log", "git log -3", "git diff", "pytest -q")),
    ("Edit", {"file_path": "/app/src/a.py", "old_string": "x", "new_string": "y"}),
]
# A call, or None for an answer and a new prompt; the words that come back; the share that the cache held; the pause.
STEPS = st.lists(
    st.tuples(
        st.sampled_from([*CALLS, None, None, None]),
        st.sampled_from([0, 30, 900, 6_000]),
        st.sampled_from([0, 0.5, 1, 1]),
        st.sampled_from([1, 20, 4_000]),
    ),
    min_size=2,
    max_size=10,
)
SUMS = """([packed, fragments]) => {
  load(packed);
  return fragments.map((fragment) => {
    location.hash = fragment;
    const { root, nodes } = buildTree(currentView());
    const overflows = [...nodes.values()].some((node) => total(node.children, "value") > node.value + 1e-6);
    const segments = [...Map.groupBy(root.rows, (row) => row.sample.segment)];
    return {
      value: root.value,
      ofChildren: total(root.children, "value"),
      waste: total(root.rows, "waste"),
      segments: Object.fromEntries(segments.map(([segment, rows]) => [segment, total(rows, "value")])),
      overflows,
    };
  });
}"""


def profile_of(steps, folder):
    log, window, before, now = ClaudeLog(), 9_000, 0, 1_780_000_000

    def after(seconds):
        nonlocal now
        now += seconds
        return {"timestamp": datetime.fromtimestamp(now, UTC).isoformat()}

    log.user("Begin.", **after(0))
    for number, (call, words, held, pause) in enumerate([*steps, (None, 0, 1, 1)]):
        read = int(before * held)
        usage = {"cache_read_input_tokens": read, "cache_creation_input_tokens": window - read - 3}
        if call:
            use = tool_use(f"call_{number}", call[0], **call[1])
            log.reply(3, use, output=40, stop="tool_use", usage=usage, **after(3))
            log.result(f"call_{number}", "word " * words, **after(pause))
        else:
            log.reply(3, "Done.", output=40, usage=usage, **after(3))
            log.user("More: " + "word " * words, **after(pause))
        before, window = window, window + 60 + words
    return ctxprof.profile(log.save(folder / "drawn.jsonl"))


def expected_totals(profile):
    """In the page's units: tokens, microdollars and milliseconds, with the time spent waiting."""
    turns = [turn for thread in profile.session.threads for turn in thread.turns]
    tokens = sum(turn.usage.prompt for turn in turns)
    return {"tokens": tokens, "cost": profile.bill.total * 1e6, "time": profile.timing.total * 1e3}


@quick
@given(STEPS, st.sampled_from(STACKS))
def test_every_export_adds_up(tmp_path, steps, by):
    profile = profile_of(steps, tmp_path)
    expected = pytest.approx(list(expected_totals(profile).values()), abs=1)
    reports = [Report(profile, Disclosure(profile.session), by, one, True) for one in ("carried", "usd", "seconds")]

    folded = [BY_SUFFIX[".folded"](report).decode() for report in reports]
    assert [sum(map(int, re.findall(r" (\d+)\n", text))) for text in folded] == expected
    carried, cost, _, time = json.loads(BY_SUFFIX[".speedscope.json"](reports[0]))["profiles"]
    assert [sum(one["weights"]) for one in (carried, cost, time)] == expected
    samples = map(message, message(gzip.decompress(BY_SUFFIX[".pb.gz"](reports[0])))[2])
    carried, _, cost, time = map(sum, zip(*(varints(sample[2][0]) for sample in samples), strict=True))
    assert [carried, cost, time] == expected


@pytest.fixture(scope="module")
def scripts(browser):
    """The page's data and view, which work without anything that draws."""
    page = browser.new_page()
    page.add_script_tag(content=joined_scripts("units.js", "data/*.js", "view/*.js"))
    return page


def sums(scripts, profile, fragments):
    packed = json.loads(json.dumps(session_data(Report(profile, Disclosure(profile.session)))))
    found = scripts.evaluate(SUMS, [packed, list(fragments)])
    for one in found:
        assert one["ofChildren"] == pytest.approx(one["value"])
        assert not one["overflows"]
    return found


def values(*arguments):
    return [one["value"] for one in sums(*arguments)]


@quick
@given(st.lists(st.integers(-(2**45), 2**45)))
def test_numbers_come_back_as_they_were_packed(scripts, numbers):
    assert scripts.evaluate("(text) => unpackNumbers(text)", packed_numbers(numbers)) == numbers


@quick
@given(STEPS)
def test_the_three_stacks_and_the_prompts_add_up(scripts, tmp_path, steps):
    profile = profile_of(steps, tmp_path)
    totals = expected_totals(profile)
    views = {f"by={by}&weight={weight}&waiting=yes": totals[weight] for by in STACKS for weight in totals}
    for one in profile.prompts:
        views[f"prompt={one.number}&by=prompt"] = one.totals.input_tokens
        views[f"prompt={one.number}&by=file&weight=cost"] = one.totals.cost_usd * 1e6
        views[f"prompt={one.number}&weight=time"] = one.brought.seconds * 1e3
    assert values(scripts, profile, views) == pytest.approx(list(views.values()), abs=10)


@quick
@given(STEPS, st.data())
def test_a_range_of_turns_has_the_figures_of_those_turns(scripts, tmp_path, steps, data):
    profile = profile_of(steps, tmp_path)
    turns = profile.session.threads[0].turns
    first, last = sorted(data.draw(st.integers(1, len(turns))) for _ in range(2))
    part = profile.part(turns[first - 1 : last])
    tokens, cost = sums(scripts, profile, [f"turns={first}-{last}", f"turns={first}-{last}&weight=cost"])
    assert {name: size for name, size in tokens["segments"].items() if size} == {
        name: size for name, size in part.carried_by_segment.items() if size
    }
    assert tokens["waste"] == part.totals.waste_tokens
    assert cost["value"] == pytest.approx(part.totals.cost_usd * 1e6, abs=1)


def test_a_prompt_holds_its_subagents(scripts):
    profile = ctxprof.profile(CASES / "delegation.jsonl")
    assert values(scripts, profile, [f"prompt=1&by={by}" for by in STACKS]) == [78_382] * 3  # as in expected.json
