"""Hours, weeks, the period before, and usage limits."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.helpers import ClaudeLog, run, save
from tests.history.sessions import api_id, scan, session, size


def at_hours_ago(path, *hours):
    log = ClaudeLog(sessionId=path.stem)
    for ago in hours:
        when = (datetime.now(UTC) - timedelta(hours=ago)).isoformat()
        log.user("Go on", timestamp=when)
        log.reply(100_000 - 1_000 * ago, id=api_id(ago), timestamp=when, output=0)
    return log.save(path)


def test_since_hours_cuts_a_session_and_compares_with_as_many_before(tmp_path):
    path = at_hours_ago(tmp_path / "s.jsonl", 11, 9, 6, 4)
    found = scan(path, "--since", "5h")
    assert found["totals"]["input_tokens"] == 96_000
    assert found["before"]["totals"]["input_tokens"] == 91_000 + 94_000
    assert re.search(r"The 5 hours before: \$0.5[56]; down 48%", run("scan", path, "--since", "5h").stdout)


def test_the_period_before_counts_a_copied_request_once_and_knows_where_the_files_end(tmp_path):
    days = {0: 1, 1: 3, 2: 4, 3: 5, 4: 6}
    session(tmp_path / "a.jsonl", [0, 1], days=days)
    session(tmp_path / "b.jsonl", range(5), days=days)
    before = scan(tmp_path, "--since", "2026-03-05", "--until", "2026-03-06")["before"]
    assert (before["since"][:10], before["until"][:10], before["is_covered"]) == ("2026-03-03", "2026-03-05", True)
    assert before["totals"]["input_tokens"] == size(1) + size(2)
    text = run("scan", tmp_path, "--since", "2026-03-03", "--until", "2026-03-06").stdout
    assert "the files do not go back that far" in text
    assert scan(tmp_path)["before"] is None


def test_a_week_runs_from_monday(tmp_path):
    session(tmp_path / "s.jsonl", range(3), days={0: 1, 1: 2, 2: 8})  # a Sunday, a Monday and a Sunday
    groups = scan(tmp_path, "--group-by", "week")["groups"]
    assert [(one["name"], one["requests"]) for one in groups] == [("2026-02-23", 1), ("2026-03-02", 2)]


@pytest.mark.parametrize("since", ["0h", "5m", "h", "", "999999w", "0001-01-01", "1.5h"])
def test_a_bad_time_gets_one_line(tmp_path, since):
    result = run("scan", session(tmp_path / "s.jsonl", [0]), "--since", since)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)


def test_usage_limits_have_their_highest_and_their_latest_reading(tmp_path):
    def reading(hour, percent, total):
        usage = {"input_tokens": 1_000, "output_tokens": 5}
        info = {"last_token_usage": usage, "total_token_usage": {name: total * one for name, one in usage.items()}}
        limits = {"primary": {"used_percent": percent, "window_minutes": 299 + hour % 2}}
        message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done"}]}
        count = {"type": "token_count", "info": info, "rate_limits": limits}
        pairs = (("response_item", message), ("event_msg", count))
        return [{"timestamp": f"2026-03-01T{hour}:00:00Z", "type": kind, "payload": one} for kind, one in pairs]

    head = {"type": "session_meta", "payload": {"id": "s", "cwd": "/app"}}
    save(tmp_path / "s.jsonl", [head, *reading(10, 40, 1), *reading(11, 90, 2), *reading(16, 7, 3)])
    [limit] = scan(tmp_path)["limits"]
    assert (limit["minutes"], limit["highest_percent"], limit["latest_percent"]) == (300, 90, 7)
