import pytest

from tests.helpers import run, save


@pytest.mark.parametrize(
    ("record", "advice"),
    [
        ({"type": "thread.started", "thread_id": "abc"}, "`ctxprof abc`"),
        ({"type": "init", "session_id": "abc", "model": "gemini-2.5-pro"}, "`ctxprof abc`"),
        ({"session_id": "abc", "response": "Done.", "stats": {}}, "`ctxprof abc`"),
        ({"type": "result", "subtype": "success", "num_turns": 2, "session_id": "abc"}, "stream-json --verbose"),
        ({"type": "step_start", "sessionID": "abc", "part": {}}, "`ctxprof abc`"),
        ({"session_id": "abc", "ts": 1, "text": "hello"}, "prompt history"),
        ({"display": "hello", "pastedContents": {}, "sessionId": "abc"}, "prompt history"),
        ({"sessionId": "abc", "messageId": 0, "type": "user", "message": "hello"}, "prompt log"),
    ],
)
def test_the_refusal_says_what_to_use_instead(record, advice, tmp_path):
    done = run(save(tmp_path / "output.jsonl", [record]))
    assert done.exit_code == 2 and advice in done.stderr and done.stderr.count("\n") == 1
