"""ATIF and mini-swe-agent."""

import pytest

from ctxprof.readers import read, read_path
from ctxprof.readers.discovery.walk import find_transcripts
from ctxprof.readers.files.source import Source
from tests.helpers import save
from tests.readers.agent_logs import sent, sizes


def parse(value):
    return read(Source("test", value=value))


def atif(*steps, **more):
    return {"schema_version": "ATIF-v1.7", "agent": {"name": "mine", "model_name": "gpt-4o"}, "steps": steps, **more}


def said(source, text, **more):
    return {"source": source, "message": text, **more}


def reply(text, size, *results, calls=(), **more):
    made = [{"tool_call_id": id, "function_name": "run", "arguments": {}} for id in calls]
    metrics = size and {"prompt_tokens": size, "completion_tokens": 5}
    return said("agent", text, tool_calls=made, observation={"results": list(results)}, **{"metrics": metrics, **more})


def parse_atif(*steps, **more):
    return parse(atif(**more) | {"steps": list(steps)})


def test_a_steps_results_reach_the_next_request():
    first = reply("1", 1000, {"source_call_id": "b", "content": "B"}, {"content": "A"}, calls="ab")
    thread = parse_atif(said("system", "rules"), said("user", "go"), first, reply("2", 1100)).threads[0]
    assert sent(thread, 0) == ["go"] and sent(thread, 1)[-2:] == ["B", "A"]
    assert [call.result.text for call in thread.calls] == ["A", "B"]
    assert [block.text for block in thread.blocks if block.pinned] == ["rules"]


def test_one_screen_for_several_commands_follows_the_last():
    calls = parse_atif(reply("1", 1000, {"content": "screen"}, calls="ab")).threads[0].calls
    assert [call.result and call.result.text for call in calls] == [None, "screen"]


def test_cache_counts_are_parts_of_the_prompt():
    metrics = {"prompt_tokens": 1000, "cached_tokens": 600, "extra": {"cache_creation_input_tokens": 300}}
    usage = parse_atif(reply("1", 0, metrics=metrics)).threads[0].turns[0].usage
    assert (usage.fresh, usage.cache_read, usage.cache_write) == (100, 600, 300)


def test_which_agent_steps_are_requests():
    session = parse_atif(
        reply("copied", 900, is_copied_context=True),
        reply("scripted", None, llm_call_count=0),
        reply("first", 1000),
        reply("rest of the first", None, calls="a"),
        reply("summed", 5000, llm_call_count=3),
        reply("aside", 700, extra={"is_sidechain": True, "agent_id": "k"}),
    )
    thread = session.threads[0]
    assert sizes(session) == [[1000, None], [700]]
    assert thread.calls[0].turn == 0 and thread.turns[1].billed_input_tokens == 5000


def test_a_replacing_boundary_is_a_compaction():
    extra = {"context_management": {"type": "compaction", "boundary": "replace"}}
    boundary = said("system", "compacted", extra=extra, observation={"results": [{"content": "summary"}]})
    assert sent(parse_atif(said("user", "go"), reply("1", 1000), boundary, reply("2", 400)).threads[0], 1) == [
        "summary"
    ]


def test_subagents_and_continuations_make_one_session(tmp_path):
    refs = [{"trajectory_id": "inline"}, {"trajectory_path": "sub/child.json"}]
    launch = reply("1", 1000, {"source_call_id": "a", "content": "Report.", "subagent_trajectory_ref": refs}, calls="a")
    inline = atif(said("user", "Look."), reply("Report.", 700), trajectory_id="inline")
    path = save(tmp_path / "t.json", [atif(launch, subagent_trajectories=[inline], continued_trajectory_ref="a.json")])
    save(tmp_path / "sub" / "child.json", [atif(reply("x", 600))])
    save(tmp_path / "a.json", [atif(said("user", "summary"), reply("2", 400))])
    session = read_path(path)
    main, run = session.threads[0], session.threads[0].calls[0].delegation
    assert sizes(session) == [[1000, 400], [700], [600]] and sent(main, 1) == ["summary"]
    assert (run.prompt, run.answer, run.thread) == ("Look.", "Report.", session.threads[1])
    assert find_transcripts([tmp_path]) == [path]


def test_files_that_continue_each_other_are_read_once(tmp_path):
    first = save(tmp_path / "a.json", [atif(reply("1", 1000), continued_trajectory_ref="b.json")])
    save(tmp_path / "b.json", [atif(reply("2", 400), continued_trajectory_ref="a.json")])
    assert find_transcripts([tmp_path]) == [first] and sizes(read_path(first)) == [[1000, 400]]


@pytest.mark.parametrize("name", ["../outside.json", "..\\outside.json", "absolute", "link.json", "a\0b"])
def test_a_reference_never_leads_out_of_the_folder(name, tmp_path):
    outside = save(tmp_path / "outside.json", [atif(reply("secret", 400))])
    name = str(outside) if name == "absolute" else name
    path = save(tmp_path / "run" / "t.json", [atif(reply("1", 1000), continued_trajectory_ref=name)])
    (path.parent / "link.json").symlink_to(outside)
    session = read_path(path)
    assert sizes(session) == [[1000]] and [one.kind for one in session.diagnostics] == ["missing"]


def mini(*messages):
    return parse({"trajectory_format": "mini-swe-agent-1.1", "info": {}, "messages": list(messages)})


def paid(size, **message):
    return {"id": f"r{size}", "choices": [{"message": message}], "usage": {"prompt_tokens": size}}


def test_a_command_in_a_code_block_is_a_call_with_its_result():
    messages = [
        {"role": "user", "content": "go"},
        {"role": "assistant", "content": "Look.\n```bash\ncat a.py\n```"},
        {"role": "user", "content": "<returncode>1</returncode>\n<output>\nno such file</output>"},
    ]
    session = parse(messages)
    (call,) = session.threads[0].calls
    assert (session.format, call.arguments, call.exit_code) == ("mini-swe-agent", {"command": "cat a.py"}, 1)
    assert "no such file" in call.result.text


def test_extra_holds_the_usage_and_is_not_sent():
    call = {"id": "c", "function": {"name": "bash", "arguments": "{}"}}
    session = mini(
        {"role": "assistant", "content": None, "tool_calls": [call], "extra": {"response": paid(1000)}},
        {"role": "tool", "tool_call_id": "c", "content": "out", "extra": {"raw_output": "out", "returncode": 2}},
        {
            "role": "user",
            "content": "Bad.",
            "extra": {"interrupt_type": "FormatError", "response": paid(1100, content="x")},
        },
        {"role": "assistant", "content": "ok", "extra": {"response": paid(1200)}},
        {"role": "exit", "content": "", "extra": {"exit_status": "LimitsExceeded"}},
    )
    thread = session.threads[0]
    assert sizes(session) == [[1000, 1100, 1200]] and sent(thread, 2) == ["{}", "out", "Bad."]
    assert (thread.calls[0].exit_code, thread.stop_reason) == (2, "LimitsExceeded")


def test_a_responses_model_saves_whole_responses():
    call = {"type": "function_call", "call_id": "c", "name": "bash", "arguments": "{}"}
    result = {"type": "function_call_output", "call_id": "c", "output": "out", "extra": {"returncode": 0}}
    session = mini({"object": "response", "output": [call], "usage": {"input_tokens": 1000}}, result)
    assert sizes(session) == [[1000]] and session.threads[0].calls[0].result.text == "out"
