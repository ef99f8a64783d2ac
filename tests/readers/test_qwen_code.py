import json

from ctxprof.readers import read, read_path
from ctxprof.readers.discovery.walk import find_transcripts
from ctxprof.readers.files.source import Source
from tests.helpers import ROOT, save
from tests.readers.agent_logs import sent, sizes

RECORDS = list(map(json.loads, (ROOT / "fixtures/formats/qwen-code.jsonl").read_text().splitlines()))


def parse(records):
    return read(Source("test", value=records))


def record(uuid, type, *parts, size=None, **more):
    usage = {"usageMetadata": {"promptTokenCount": size, "candidatesTokenCount": 9}} if size else {}
    return (
        {"uuid": uuid, "parentUuid": None, "sessionId": "q1", "type": type, "message": {"parts": parts and list(parts)}}
        | usage
        | more
    )


def test_telemetry_is_a_copy_except_for_a_side_call():
    session = parse(RECORDS)
    assert (session.agent, sizes(session)) == ("qwen-code", [[3000, 3070, 3015], [3200]])
    main, compaction = session.threads
    assert (main.turns[0].usage.output, main.turns[0].limit, compaction.kind) == (20, 1_000_000, "compaction")
    assert sent(main, 2) == ["The fault is the surcharge.", "Noted.", "Thanks."]


def test_what_a_fork_copied_is_context_and_not_spend():
    copied = [one | {"forkedFrom": {"sessionId": "q0"}} for one in RECORDS[:-3]]
    (thread,) = parse(copied + RECORDS[-3:]).threads
    assert (thread.kind, len(thread.turns), sent(thread, 0)[0]) == ("fork", 1, "The fault is the surcharge.")


def test_a_rewind_returns_to_its_parent():
    rewind = {"uuid": "w", "parentUuid": "u0", "sessionId": "q1", "type": "system", "subtype": "rewind"}
    (thread,) = parse([*RECORDS[:6], rewind, record("z", "assistant", "Again.", size=3001)]).threads
    assert sent(thread, 2) == ["Why does the quote test fail?"]


def test_a_subagent_is_read_from_its_folder_and_missed_without_it(tmp_path):
    launch = {"functionCall": {"id": "c9", "name": "agent", "args": {"prompt": "Look."}}}
    path = save(tmp_path / "chats/q1.jsonl", [record("a", "user", "go"), record("b", "assistant", launch, size=900)])
    assert [gap.kind for gap in read_path(path).gaps] == ["subagents"]
    own = {"agentId": "explore-c9", "agentName": "explore", "isSidechain": True}
    call = {"functionCall": {"id": "c", "name": "glob", "args": {}}}
    records = [record("c", "assistant", "Hm.", size=700, **own), record("d", "assistant", call, **own)]
    save(tmp_path / "subagents/q1/agent-explore-c9.jsonl", records)
    session = read_path(path)
    assert (sizes(session), session.gaps, find_transcripts([tmp_path])) == ([[900], [700]], [], [path])
    assert session.threads[0].calls[0].delegation.thread is session.threads[1]


def test_a_subagent_that_completed_has_its_answer_in_its_file(tmp_path):
    launch = {"functionCall": {"id": "c9", "name": "agent", "args": {"prompt": "Look."}}}
    result = {"functionResponse": {"id": "c9", "name": "agent", "response": {"output": "Found."}}}
    outcome = {"callId": "c9", "status": "success", "resultDisplay": {"status": "completed"}}
    records = [record("b", "assistant", launch, size=900), record("r", "tool_result", result, toolCallResult=outcome)]
    call = {"functionCall": {"id": "c", "name": "glob", "args": {}}}
    own = {"agentId": "explore-c9", "agentName": "explore", "isSidechain": True}
    save(tmp_path / "subagents/q1/agent-explore-c9.jsonl", [record("c", "assistant", call, size=700, **own)])
    assert [gap.kind for gap in read_path(save(tmp_path / "chats/q1.jsonl", records)).gaps] == ["records"]


def test_cache_writes_are_not_logged_so_claudes_cost_is_a_lower_bound():
    def gaps(model):
        return [
            gap.kind
            for gap in parse([record("u", "user", "Hi"), record("a", "assistant", "Hello", size=900, model=model)]).gaps
        ]

    assert (gaps("claude-opus-4-8"), gaps("qwen3-coder-plus")) == (["cache_writes"], [])
