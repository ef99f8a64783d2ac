"""What each prompt cost. The prices are round, so that every expected value can be worked out by hand."""

import json

import pytest
from hypothesis import given
from pytest import approx

from ctxprof.actions.prompts import prompts_of
from ctxprof.model.kinds import Kind
from ctxprof.model.samples import Frame
from ctxprof.model.session import Allowance, Delegation
from ctxprof.profiles import Profile
from ctxprof.sampling.stacks import STACKS, without_lone_levels
from tests.helpers import EXAMPLE, ClaudeLog, run, tool_use
from tests.sized_sessions import FIXED, READ, WRITE, Run, sessions


def profile_of(main, *others):
    return Profile(main.session(*others), FIXED, "given")


def test_a_prompt_pays_for_its_requests_and_is_charged_for_what_it_leaves_behind():
    main = Run(1_000)
    main.add("user", 100)
    main.request()
    main.result(10_000)
    main.request()
    main.add("user", 50)
    for _ in range(3):
        main.request()
    first, second = profile_of(main).prompts
    assert (first.totals.requests, second.totals.requests) == (2, 3)
    assert first.totals.cost_usd == approx(11_100 * WRITE + 1_100 * READ)
    assert second.totals.cost_usd == approx(50 * WRITE + (3 * 11_100 + 2 * 50) * READ)
    assert (first.later_tokens, first.later_usd) == (3 * 10_100, approx(3 * 10_100 * READ))
    assert first.brought.usd == approx(10_100 * WRITE + 100 * READ + 3 * 10_100 * READ)  # and not the prefix
    assert (second.later_usd, second.brought.usd) == (0, approx(50 * WRITE + 2 * 50 * READ))


def test_a_subagent_belongs_to_the_prompt_that_started_it_however_late_it_runs():
    main = Run(1_000)
    main.add("user", 10)
    main.request()
    call = main.result(10, "Agent", "delegate").call
    call.block = main.add("tool_call", 0, call=call, turn=0)
    main.add("user", 10)
    main.request()
    child = Run(5_000, parent=main)
    child.now += 10_000
    child.request()
    call.delegation = Delegation("Look", thread=child.thread)
    first, second = profile_of(main, child).prompts
    assert (first.totals.requests, second.totals.requests) == (2, 1)
    assert first.totals.cost_usd == approx(6_010 * WRITE)


def test_only_what_a_person_sent_is_a_prompt(tmp_path):
    log = ClaudeLog()
    log.user("<task-notification>Done.</task-notification>")
    log.reply(900)
    log.user("First.")
    log.user("And a second thought, before any reply.")
    log.reply(950, tool_use("call", file_path="a.py"))
    log.result("call", "pass")
    log.reply(990)
    log.user("<task-notification>Done too.</task-notification>")
    log.reply(1_020)
    prompts = json.loads(run(log.save(tmp_path / "s.jsonl"), "--json").stdout)["prompts"]
    assert [(one["block"], one["first_turn"], one["last_turn"]) for one in prompts] == [(None, 1, 1), ("b4", 2, 4)]


@pytest.mark.parametrize(
    ("readings", "expected"),
    [
        ([[(20, 0), (21, 0)], [(50, 0), (75, 0)]], [1, 54]),
        ([[(90, 0), (96, 0)], [(98, 0), (3, 18_000), (7, 18_000)]], [6, 9]),  # the period ends during the second
        ([[(10, 0), (12, 0)], [(11, 1), (12, 0), (15, 2)]], [2, 3]),  # readings that come late or out of order
        ([[(10, 0)], [(14, 0)]], [None, 4]),
    ],
)
def test_a_prompt_shows_how_much_of_the_usage_limit_it_took(readings, expected):
    main = Run()
    for of_prompt in readings:
        main.add("user", 10)
        for percent, later in of_prompt:
            main.request().allowances = (Allowance(10_080, 1), Allowance(300, percent, 1_780_010_000 + later))
    assert [one.limit_points.get(300) for one in profile_of(main).prompts] == expected


@given(sessions())
def test_the_prompts_and_all_three_stacks_add_up_to_the_totals(session):
    for thread in session.threads:
        thread.prompts = prompts_of(thread)
    profile = Profile(session, FIXED, "given")
    turns = [turn for thread in session.threads for turn in thread.turns]
    sent, cost = sum(turn.input_tokens for turn in turns), profile.bill.total
    assert sum(one.totals.input_tokens for one in profile.prompts) == sent
    assert sum(one.totals.cost_usd for one in profile.prompts) == approx(cost)
    assert all(-1e-9 <= one.later_usd <= (one.brought.usd or 0) + 1e-9 for one in profile.prompts if one.later_usd)
    for by in STACKS:
        whole = profile.samples.group(profile.stacks.by(by)).total()
        assert (whole.carried, whole.usd) == (sent, approx(cost))
    half = profile.part(set(turns[::2]))
    assert half.samples.total().carried == sum(turn.input_tokens for turn in turns[::2])
    assert half.samples.total().usd == approx(sum(profile.bill.by_turn[turn] for turn in turns[::2]))


def folded(tmp_path, path, *options):
    assert run("report", path, "-o", tmp_path / "r.folded", *options).exit_code == 0
    rows = [line.rpartition(" ") for line in (tmp_path / "r.folded").read_text().splitlines()]
    return {stack: int(weight) for stack, _, weight in rows}


@pytest.mark.parametrize("by", STACKS)
def test_every_export_adds_up_in_tokens_dollars_and_time(tmp_path, by):
    document = json.loads(run(EXAMPLE, "--json").stdout)
    totals, time = document["totals"], document["time"]
    assert sum(folded(tmp_path, EXAMPLE, "--by", by).values()) == totals["input_tokens"]
    assert sum(folded(tmp_path, EXAMPLE, "--by", by, "--weight", "cost").values()) == approx(
        totals["cost_usd"] * 1e6, abs=1
    )
    for waiting, seconds in (
        ([], time["total_seconds"] - time["user_seconds"]),
        (["--waiting"], time["total_seconds"]),
    ):
        assert sum(folded(tmp_path, EXAMPLE, "--by", by, "--weight", "time", *waiting).values()) == approx(
            seconds * 1e3, abs=1
        )
    assert sum(one["seconds"] for one in document["prompts"]) == approx(time["total_seconds"] - time["user_seconds"])


def test_a_family_of_calls_is_one_frame_and_a_file_totals_its_reads_and_edits(tmp_path):
    calls = [
        ("Bash", {"command": "gh api repos/a/pulls"}),
        ("Bash", {"command": "cd x && gh api repos/a/issues | jq ."}),
        ("Read", {"file_path": "/app/src/shop/cart.py"}),
        ("Edit", {"file_path": "/app/src/shop/cart.py", "old_string": "a", "new_string": "b"}),
        ("Read", {"file_path": "/app/src/shop/tax.py"}),
    ]
    log = ClaudeLog()
    log.user("Go")
    for step, (tool, arguments) in enumerate(calls):
        log.reply(1_000 + 60 * step, tool_use(f"c{step}", tool, **arguments))
        log.result(f"c{step}", "ok")
    log.reply(1_300)
    path = log.save(tmp_path / "s.jsonl")
    assert sum(stack.startswith("tool_result;Bash;gh api;") for stack in folded(tmp_path, path)) == 2
    by_file = {stack for stack in folded(tmp_path, path, "--by", "file") if not stack.startswith("no file;")}
    assert by_file == {f"src/shop/;src/shop/{end}" for end in ("cart.py;reads", "cart.py;edits", "tax.py;reads")}
    assert "[prompt 1];edit;Edit;src/shop/cart.py" in folded(tmp_path, path, "--by", "prompt")


def test_a_level_with_something_of_its_own_is_not_skipped():
    git, status = Frame("program", "git"), Frame("program", "git status")
    assert without_lone_levels([(git, status)]) == {(git, status): (status,)}
    assert without_lone_levels([(git, status), (git,)])[git, status] == (git, status)


def test_a_skill_stands_under_its_prompt():
    main = Run()
    main.add("user", 10)
    main.request()
    skill = main.add("system", 500, kind=Kind.SKILL, subject="pricing")
    main.request()
    profile = profile_of(main)
    [sample] = profile.samples.where(lambda one: one.block is skill)
    assert profile.stacks.by_prompt(sample) == (Frame("prompt", "prompt 1"), Frame("skill", "pricing"))


def test_one_prompt_opens_and_a_missing_one_is_named():
    assert "Prompt 2 of 3" in run(EXAMPLE, "--prompt", 2).stdout
    done = run(EXAMPLE, "--prompt", 4)
    assert (done.exit_code, done.stderr) == (2, "ctxprof: no prompt 4; this session has prompts 1 to 3\n")


def test_json_gives_only_the_parts_that_are_asked_for():
    assert list(json.loads(run(EXAMPLE, "--json", "--only", "prompts,totals").stdout)) == [
        "format_version",
        "totals",
        "prompts",
    ]
    assert run(EXAMPLE, "--json", "--only", "total").exit_code == 2
