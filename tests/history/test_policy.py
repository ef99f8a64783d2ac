from datetime import UTC, datetime

import pytest
from pytest import approx

from tests.helpers import ClaudeLog, prose, run, tool_use
from tests.history.sessions import api_id, scan

PRICE = ("--price", "10,50,1,12,20")
SKILLS = "".join(f"- {name}: {prose(3_000, len(name))}\n" for name in ("deploy", "review"))


def session(path, pauses, version="2.1.300", skill=None):
    """Eight requests of 100,000 tokens with a 5-minute cache. The last ones follow pauses of 15 minutes."""
    log, now = ClaudeLog(path.stem, sessionId=path.stem, version=version), 1_780_000_000
    log.attachment("skill_listing", content=SKILLS)
    for number in range(8):
        is_cold = number >= 8 - pauses
        now += 900 if is_cold else 10
        when = datetime.fromtimestamp(now, UTC).isoformat()
        written = 100_000 if is_cold or not number else 0
        usage = {
            "cache_read_input_tokens": 100_000 - written,
            "cache_creation_input_tokens": written,
            "cache_creation": {"ephemeral_5m_input_tokens": written, "ephemeral_1h_input_tokens": 0},
        }
        log.user("go", timestamp=when)
        said = [tool_use("call", "Skill", skill=skill)] if skill and number == 7 else []
        log.reply(0, *said, output=0, id=api_id(path.stem + str(number)), usage=usage, timestamp=when)
    return log.save(path)


def lines(found, rule):
    return [line for policy in found["policies"] for line in policy["lines"] if line["rule"] == rule]


def test_a_setting_is_priced_over_every_session_with_its_losses(tmp_path):
    session(tmp_path / "pauses.jsonl", 3)
    session(tmp_path / "steady.jsonl", 0)
    found = scan(tmp_path, *PRICE, "--ignore", "unused-skills")
    [line] = lines(found, "cache-lifetime")
    # Three rebuilds at $12 a million become reads at $1, and two first writes cost $20 instead of $12.
    net = 0.1 * (3 * (12 - 1) - 2 * (20 - 12))
    assert (line["text"], line["sessions"], line["losing_sessions"]) == ('"promptCacheTtl": "1h"', 1, 1)
    [habit] = [one for one in found["habits"] if one["rule"] == "cache-lifetime"]
    assert [line["saved_usd"], habit["saved_usd"], found["policies"][0]["saved_usd"]] == approx([net] * 3, rel=0.01)
    assert '    "promptCacheTtl": "1h"\n' in run("scan", tmp_path, *PRICE, "-j1").stdout


def test_a_setting_that_helps_one_session_and_loses_overall_is_not_advised(tmp_path):
    for number, pauses in enumerate([3, 0, 0, 0, 0]):
        session(tmp_path / f"s{number}.jsonl", pauses)
    assert "cache-lifetime" not in str(scan(tmp_path, *PRICE))


@pytest.mark.parametrize(("newest", "count"), [("2.1.99", 0), ("2.1.243", 1)])
def test_a_line_needs_the_newest_version_seen_to_have_it(tmp_path, newest, count):
    session(tmp_path / "old.jsonl", 3, "2.1.9")
    session(tmp_path / "new.jsonl", 3, newest)
    assert len(lines(scan(tmp_path, *PRICE), "cache-lifetime")) == count


def test_one_use_keeps_a_skill_in_all_sessions(tmp_path):
    for number in range(4):
        session(tmp_path / f"s{number}.jsonl", 0, skill=None if number else "review")
    [line] = lines(scan(tmp_path, *PRICE), "unused-skills")
    assert line["text"] == '"skillOverrides": {"deploy": "user-invocable-only"}'
