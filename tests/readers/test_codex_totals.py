import ctxprof


def rollout(totals):
    yield {"type": "session_meta", "payload": {"id": "synthetic"}}
    for total in totals:
        reply = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Seen."}]}
        info = {"last_token_usage": {"input_tokens": 200_000}, "total_token_usage": {"input_tokens": total}}
        yield {"type": "response_item", "payload": {"type": "message", "role": "user", "content": "Go on."}}
        yield {"type": "response_item", "payload": reply}
        yield {"type": "event_msg", "payload": {"type": "token_count", "info": info}}


def test_a_running_total_past_a_billion_still_tells_requests_apart_and_shows_a_missing_one():
    profile = ctxprof.profile(list(rollout([2_000_000_000, 2_000_200_000, 2_000_600_000])))
    assert profile.totals.reported_requests == 3
    assert [gap.tokens for gap in profile.gaps if gap.kind == "calls"][-1] == 200_000
