import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof import advice, audit, readers, waste
from ctxprof.tokens import counter_for
from tests.audit.runs import audit_of, audited, call, request, shell, user
from tests.helpers import CASES, EXAMPLE, ROOT, ClaudeLog, run

UNSUPPORTED = CASES / "unsupported-answer.json"


def rules_in(*arguments):
    return {one["rule"] for one in json.loads(run("audit", UNSUPPORTED, "--json", *arguments).stdout)["findings"]}


def test_the_screen_answers_each_question_and_hides_low_findings():
    screen = run("audit", UNSUPPORTED).stdout
    assert "Wrong tool  no evidence" in screen
    assert "medium wrong-date  b7, turn 3, message 5, content[1]" in screen
    assert "HTTP 503 Service Unavailable" in screen
    thin = CASES / "subagent-thin-prompt.jsonl"
    assert "low thin-prompt" not in run("audit", thin).stdout
    assert "low thin-prompt" in run("audit", thin, "--all").stdout


def test_subagent_runs_are_listed_with_their_findings():
    screen = run("audit", CASES / "subagent-gave-up.jsonl").stdout
    assert "Check whether each of the three carriers" in screen
    assert "Findings: gave-up" in screen


def test_rules_can_be_selected_and_ignored():
    assert rules_in("--select", "wrong-date") == {"wrong-date"}
    assert rules_in("--select", "too_few_calls") == {"too-few-sources"}
    assert rules_in("--ignore", "wrong-date") == rules_in() - {"wrong-date"}


def test_a_question_whose_rules_are_left_out_is_not_answered():
    assert "Wrong tool  not checked" in run("audit", UNSUPPORTED, "--select", "loop").stdout


@pytest.mark.parametrize("arguments", [("audit", UNSUPPORTED, "--ignore", "wrong-dat"), ("rules", "wrong-dat")])
def test_an_unknown_rule_is_an_error(arguments):
    result = run(*arguments)
    assert result.exit_code == 2
    assert "did you mean wrong-date?" in result.stderr


def test_every_rule_is_listed_and_explained():
    names = [rule.name for rule in (*waste.RULES, *advice.RULES, *audit.RULES)]
    assert len(set(names)) == len(names)
    assert set(names) <= set(run("rules").stdout.split())
    assert all(rule.summary and rule.details and rule.fix for rule in audit.RULES)
    assert "What to do:" in run("rules", "loop").stdout


def test_the_rules_page_is_current():
    page = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    assert page == run("rules", "--markdown").stdout, "run `ctxprof rules --markdown > docs/rules.md`"


@pytest.mark.parametrize("budget", [300, 800, 5_000])
def test_the_digest_keeps_to_its_budget_and_uses_it(budget):
    digest = run("audit", EXAMPLE, "--digest", "--budget", budget).stdout
    assert budget / 2 < counter_for("claude-opus-4-6", False).count([digest])[0] <= budget


def test_a_small_digest_keeps_the_gravest_finding_and_says_what_it_left_out():
    digest = run("audit", UNSUPPORTED, "--digest", "--budget", 300).stdout
    assert "**high**" in digest
    assert "Findings (2 of " in digest


@pytest.mark.parametrize("flags", [["--all"], ["--json"], ["--digest", "--all"]])
def test_no_output_shows_a_credential_or_an_escape(tmp_path, flags):
    planted = "ghp_" + "Zq7" * 12 + " \x1b[31m password='Zq7. Zq7 Zq7' [red]"
    steps = [
        call(planted, f"No such tool {planted}", error=True),
        call("get_key", account_id="ghp_" + "Zq7" * 12),
        call("delegate", f"I was unable to. {planted}", prompt=f"Look {planted}"),
        shell(f"pytest {planted}", f"1 failed {planted}", code=1),
        f"All tests pass {planted}. I sent {planted}",
    ]
    path = tmp_path / "run.json"
    path.write_text(json.dumps(request(f"Go {planted}", *steps)))
    output = run("audit", path, *flags).stdout
    assert "[masked]" in output
    assert "Zq7" not in output
    assert "\x1b" not in output


@pytest.mark.parametrize(("last", "severity"), [(True, "high"), (False, "low")])
def test_a_reply_that_was_cut_off(tmp_path, last, severity):
    log = ClaudeLog()
    log.user("Go.")
    log.reply(100, "It begins", stop="max_tokens")
    if not last:
        log.user("Go on.")
        log.reply(120, "and ends.")
    (finding,) = audit_of(readers.read_path(log.save(tmp_path / "s.jsonl"))).findings
    assert (finding.rule, finding.severity, finding.turn) == ("stopped-on-limit", severity, 0)


def test_a_run_that_the_harness_stopped():
    session = readers.read_path(CASES / "recovered.json")
    session.threads[0].stop_reason = "error_max_turns"
    assert [(one.rule, one.severity) for one in audit_of(session).findings] == [("stopped-on-limit", "high")]


def test_nothing_is_called_unseen_where_the_context_is_not_in_the_file(tmp_path):
    log = ClaudeLog()
    log.user("Refund it.")
    log.reply(20_000, {"type": "tool_use", "id": "c", "name": "refund", "input": {"card_id": "card_99812"}})
    log.result("c", "ok")
    log.reply(20_050, "The fee is $41.75.")
    assert audit_of(readers.read_path(log.save(tmp_path / "s.jsonl"))).findings == []


PHRASES = st.sampled_from(
    ["Error: x", "All tests pass.", "I removed 1,234 rows.", "Done.", "2016-03", "March 2026", "two sources", "{", "İ"]
)
TEXTS = st.lists(st.one_of(PHRASES, st.text(max_size=8)), max_size=4).map(" ".join)
JSON = st.recursive(st.one_of(st.none(), st.integers(-9, 2030), TEXTS), lambda inner: st.lists(inner, max_size=2))
CALLS = st.builds(
    lambda name, result, error, arguments: call(name, result, error=error, **arguments),
    st.sampled_from(["Bash", "Edit", "search", "delete_rows", "delegate", "run_sql", "get_order"]),
    TEXTS,
    st.sampled_from([None, True, False]),
    st.dictionaries(st.sampled_from(["command", "file_path", "query", "order_id", "year", "prompt"]), JSON),
)


@given(TEXTS, st.lists(st.one_of(CALLS, TEXTS, TEXTS.map(user)), max_size=8))
def test_any_run_gives_findings_that_point_at_the_agent_with_evidence(task, steps):
    result = audited(task or "Go.", *steps, "Done.")
    for finding in result.findings:
        assert finding.block.segment in ("assistant", "tool_call")
        assert finding.block.turn == finding.turn
        assert finding.evidence
    assert all(claim.evidence for claim in result.claims if claim.verdict != "unsupported")


def json_of(name, *flags):
    return json.loads(run("audit", ROOT / "fixtures/audit" / name, "--json", *flags).stdout)


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("cleared-results.jsonl", "cleared-result"),
        ("teammate-gave-up.jsonl", "gave-up"),
        ("submitted.traj.json", "false-success"),
    ],
)
def test_what_only_a_coding_agents_log_shows(name, rule):
    assert [one["rule"] for one in json_of(name)["findings"] if one["severity"] != "low"] == [rule]


def test_json_has_quotations_and_descriptions_only_when_asked():
    for flags, expected in (((), ("", "")), (("--text",), ("I was unable to complete this task.", "Collect ideas"))):
        audit = json_of("teammate-gave-up.jsonl", *flags)
        assert (audit["findings"][0]["evidence"][0]["quote"], audit["subagents"][0]["description"]) == expected


@pytest.mark.parametrize("budget", [600, 6_000])
def test_the_digest_keeps_the_end_of_a_long_question_and_the_result_that_decides(budget):
    digest = run("audit", ROOT / "fixtures/audit/long-question.json", "--digest", "--budget", budget).stdout
    assert "which river" in digest
    assert "Wend" in digest
