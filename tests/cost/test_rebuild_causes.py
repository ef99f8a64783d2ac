import pytest

from ctxprof.cost import find_cache_misses
from ctxprof.model.kinds import Kind
from tests.sized_sessions import FIXED, Run


def causes(run, agent="claude-code"):
    return [(miss.cause, miss.likely) for miss in find_cache_misses(run.session(agent=agent), FIXED)]


@pytest.mark.parametrize(
    ("segment", "block", "read", "cause"),
    [
        ("user", {"subject": "/effort"}, 0, "effort_changed"),
        ("tool_result", {"label": "ToolSearch"}, 0, "tools_changed"),
        ("system", {"kind": Kind.SKILL}, 10_000, "effort_changed"),
        ("system", {"kind": Kind.NOTIFICATION}, 10_000, "history_changed"),
        ("user", {"kind": Kind.PROMPT}, 4_000, "system_changed"),
        ("user", {"kind": Kind.PROMPT}, 0, "unknown"),
        ("tool_result", {"label": "Read"}, 4_000, "unknown"),
    ],
)
def test_what_came_just_before_is_only_a_likely_cause(segment, block, read, cause):
    run = Run(model="claude").work(3, 2_000)
    run.add(segment, 50, **block)
    run.request(read=read)
    assert causes(run) == [(cause, cause != "unknown")]
    assert causes(run, agent=None) == [("unknown", False)]


@pytest.mark.parametrize(
    ("logged", "cause"),
    [
        ({"effort": "low"}, "effort_changed"),
        ({"effort": "high"}, "unknown"),
        ({"cache_cause": "tools_changed"}, "tools_changed"),
    ],
)
def test_what_is_logged_overrules_a_guess(logged, cause):
    run = Run(model="claude")
    run.request(effort="high")
    run.add("user", 50, subject="/effort")
    run.request(read=0, **logged)
    assert causes(run) == [(cause, False)]


@pytest.mark.parametrize(("survived", "expected"), [(10, ("expired", True)), (2_000, ("unknown", False))])
def test_a_pause_is_no_cause_if_the_cache_outlived_a_longer_one(survived, expected):
    run = Run(model="claude", lifetime="unlogged").work(1)
    run.request(after=survived)
    run.request(after=900, read=0)
    assert causes(run) == [expected]


def explained(run):
    [miss] = find_cache_misses(run.session(agent="claude-code"), FIXED)
    assert miss.likely is miss.detail.startswith("likely: ")
    return miss.cause, miss.detail


NO_CAUSE = "unknown", "the file shows no cause"


@pytest.mark.parametrize(
    ("model", "lifetime", "idle", "expected"),
    [
        ("claude", "5m", 300, NO_CAUSE),
        ("claude", "5m", 334, ("expired", "idle for 5.6 min; the cache lasts 5 min")),
        ("claude", "1h", 3_600, NO_CAUSE),
        ("claude", "1h", 7_200, ("expired", "idle for 2 h; the cache lasts 60 min")),
        ("claude", "unlogged", 300, NO_CAUSE),
        ("claude", "unlogged", 360, ("expired", "likely: idle for 6 min, and the cache may last only 5 min")),
        ("claude", "unlogged", 8_000, ("expired", "idle for 2.2 h; the cache lasts 60 min at most")),
        ("gpt", "unlogged", 1_800, ("unknown", "idle for 30 min; the cache's lifetime is not logged")),
        ("gpt", "unlogged", 1_860, ("expired", "likely: idle for 31 min, and the cache may last only 30 min")),
        ("gpt", "automatic", 600, ("unknown", "idle for 10 min; the cache's lifetime is not logged")),
        ("gpt", "automatic", 660, ("expired", "likely: idle for 11 min, and the cache may last only 10 min")),
        ("gpt", "automatic", 172_800, ("expired", "idle for 2 days; the cache lasts 24 h at most")),
    ],
)
def test_a_pause_is_held_against_what_is_known_of_the_caches_lifetime(model, lifetime, idle, expected):
    run = Run(model=model, lifetime=lifetime).work(2)
    run.request(read=0, after=idle)
    assert explained(run) == expected


@pytest.mark.parametrize(("lifetime", "cause"), [("unlogged", "unknown"), ("automatic", "expired")])
def test_only_a_cache_with_a_fixed_lifetime_is_proved_by_the_longest_pause_that_it_survived(lifetime, cause):
    run = Run(model="claude", lifetime=lifetime).work(1)
    run.request(after=900)
    run.request(after=10)
    run.request(after=900, read=0)
    assert explained(run)[0] == cause


@pytest.mark.parametrize(
    ("fields", "modifiers", "cause", "words"),
    [
        ({"model": "another"}, (), "model_changed", "the model changed"),
        ({"cache_cause": "system_changed"}, (), "system_changed", "the system prompt changed"),
        ({"effort": "low"}, (), "effort_changed", "the reasoning effort changed"),
        ({}, ("fast",), "settings_changed", "a setting of the request changed"),
        ({}, (), *NO_CAUSE),
    ],
)
def test_a_change_that_is_logged_is_the_cause(fields, modifiers, cause, words):
    run = Run()
    run.request(effort="high")
    run.request(read=0, **fields).usage.modifiers = modifiers
    found, detail = explained(run)
    assert (found, detail.split(",")[0]) == (cause, words)


PROMPT, RESULT = {"segment": "user", "kind": Kind.PROMPT}, {"segment": "tool_result"}


@pytest.mark.parametrize(
    ("blocks", "read", "cause", "words"),
    [
        ([{"segment": "user", "subject": "/mcp"}], 0, "tools_changed", "it followed /mcp"),
        ([RESULT | {"subject": "/mcp"}], 0, "unknown", ""),
        ([RESULT | {"label": "tool_search"}], 0, "tools_changed", "a tool search changed the tool definitions"),
        (
            [RESULT | {"kind": Kind.SKILL}],
            0,
            "effort_changed",
            "a skill was loaded, and a skill can set its own effort",
        ),
        ([RESULT] * 20, 1, "history_changed", "20 blocks came at once, and the API looks back only 20"),
        (
            [RESULT] * 19 + [{"segment": "unlogged"}, RESULT | {"copied": True}, RESULT | {"pinned": True}],
            1,
            "unknown",
            "",
        ),
        ([PROMPT], 9_999, "system_changed", "the agent changed its prefix when a prompt came"),
        (
            [PROMPT, RESULT | {"pinned": True}],
            10_000,
            "system_changed",
            "the agent changed its prefix when a prompt came",
        ),
        ([PROMPT], 10_000, "history_changed", "the agent changed an earlier message when a prompt came"),
        (
            [RESULT | {"kind": Kind.NOTIFICATION}],
            1,
            "system_changed",
            "the agent changed its prefix when a notification came",
        ),
    ],
)
def test_a_guess_says_what_it_rests_on(blocks, read, cause, words):
    run = Run(model="claude").work(3, 2_000)
    for block in blocks:
        run.add(tokens=10, **block)
    run.request(read=read, effort="high")
    assert explained(run) == ((cause, f"likely: {words}") if words else NO_CAUSE)


def test_the_end_of_a_read_shows_nothing_in_a_cache_that_promises_no_hit():
    run = Run(model="gpt").work(3, 2_000)
    run.add(tokens=10, **PROMPT)
    run.request(read=4_000)
    assert explained(run) == NO_CAUSE
