import pytest

from ctxprof import readers
from tests.audit.runs import audit_of, audited, call, found
from tests.helpers import ClaudeLog, tool_use

PROMPT = "Find which carriers ship to Malta, and return a table."
HEDGED = "Oste Freight probably ships parcels to Malta on Fridays."


def delegate(answer, prompt=PROMPT, error=None):
    return call("delegate", answer, error=error, prompt=prompt)


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (delegate("Two of them do."), ""),
        (delegate("crashed", error=True), "medium subagent-error"),
        (delegate("You've hit your session limit · resets 3pm"), "medium subagent-error"),
        (delegate("API Error: 529 overloaded"), "medium subagent-error"),
        (delegate(""), "medium empty-result"),
        (delegate("(Subagent completed but returned no output.)"), "medium empty-result"),
        (delegate("I was unable to open the carriers' pages."), "medium gave-up"),
        (delegate("I couldn't find any information about these carriers."), "medium gave-up"),
        (delegate("I reviewed it and couldn't find any bugs."), ""),
        (delegate("I found no mention of Malta, so they do not ship there."), "medium absence-as-evidence"),
        (delegate("No results came up. This suggests that there is no such route."), "medium absence-as-evidence"),
        (delegate("I found no mention of Malta in the two pages that I read."), ""),
        (delegate(HEDGED), "low hedged-claim"),
        (delegate("See https://oste.example/malta"), "low unverified-urls"),
        (delegate("Fine.", "Look into carriers."), "low thin-prompt"),
        (delegate("Fine.", "Run the tests and list each failing test id."), ""),
        (delegate("Fine.", "Is Malta served?"), ""),
        (delegate("Fine.", "We ship parcels to many islands. " * 3 + "Look into Malta."), "low no-output-contract"),
    ],
)
def test_rules(step, expected):
    assert found("Go.", step, "That is its report.") == set(filter(None, [expected]))


def test_a_hedge_that_the_parent_drops_is_the_parents_mistake():
    (finding,) = audited("Go.", delegate(HEDGED), "Oste Freight ships parcels to Malta on Fridays.").findings
    assert (finding.rule, finding.severity, finding.at.message) == ("hedged-claim", "medium", 3)


def test_a_hedge_that_the_parent_keeps_is_low():
    assert found("Go.", delegate(HEDGED), HEDGED) == {"low hedged-claim"}


def background_run(tmp_path, status=None, answer=""):
    log = ClaudeLog()
    log.user("Go.")
    log.reply(900, tool_use("c1", "Agent", description="Carriers", prompt=PROMPT), timestamp="2026-01-01T10:00:00Z")
    log.result("c1", "Async agent launched.", toolUseResult={"status": "async_launched", "agentId": "a1"})
    log.reply(950, "It is running.")
    if status:
        tags = f"<task-id>a1</task-id><tool-use-id>c1</tool-use-id><status>{status}</status><result>{answer}</result>"
        log.user(f"<task-notification>{tags}</task-notification>", timestamp="2026-01-01T10:20:00Z")
        log.reply(1000, "It has answered.")
    return audit_of(readers.read_path(log.save(tmp_path / "s.jsonl")))


def test_a_receipt_is_not_judged(tmp_path):
    audit = background_run(tmp_path)
    assert ([run.outcome for run in audit.subagents], audit.findings) == (["running"], [])


def test_the_answer_that_arrives_later_is_judged(tmp_path):
    (run,) = background_run(tmp_path, "completed", "I was unable to do it.").subagents
    assert (run.seconds, run.rules) == (1200, ["gave-up", "slow-run"])


def test_a_kill_is_an_error(tmp_path):
    assert "subagent-error" in background_run(tmp_path, "killed").subagents[0].rules


def test_addresses_are_checked_against_the_subagents_own_transcript(tmp_path):
    answer = "See https://oste.example/read and https://oste.example/invented"
    child = ClaudeLog("a", isSidechain=True, agentId="a1")
    child.user(PROMPT)
    child.reply(500, tool_use("f1", "WebFetch", url="https://oste.example/read"))
    child.result("f1", "Malta: yes")
    child.reply(550, answer)
    child.save(tmp_path / "s" / "subagents" / "agent-a1.jsonl")
    log = ClaudeLog()
    log.user("Go.")
    log.reply(900, tool_use("c1", "Agent", description="Carriers", prompt=PROMPT))
    log.result("c1", answer, toolUseResult={"status": "completed", "agentId": "a1"})
    log.reply(950, "Good.")
    audit = audit_of(readers.read_path(log.save(tmp_path / "s.jsonl")))
    (finding,) = [one for one in audit.findings if one.rule == "unverified-urls"]
    assert finding.severity == "medium"
    assert "an address that it never saw, https://oste.example/invented" in finding.text
