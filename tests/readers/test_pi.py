import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.readers import read
from ctxprof.readers.files.source import Source
from tests.readers.agent_logs import iso, pi_entry, pi_header, pi_reply, pi_user, sent, sizes

OPENING = [
    pi_user("a", None, "one"),
    pi_reply("b", "a", "1", 1000),
    pi_user("c", "b", "two"),
    pi_reply("d", "c", "2", 1100),
]


def parse(*records, **header):
    return read(Source("test", value=[pi_header(**header), *records]))


@given(st.lists(st.integers(0, 50), min_size=1, max_size=12))
def test_each_request_holds_the_path_to_its_entry(choices):
    records, paths = [pi_user("0", None, "0")], [["0"]]
    for number, choice in enumerate(choices, 1):
        records.append(pi_reply(str(number), str(choice % number), str(number), 1000))
        paths.append([*paths[choice % number], str(number)])
    thread = parse(*records).threads[0]
    assert [sent(thread, turn) for turn in range(len(choices))] == [path[:-1] for path in paths[1:]]


@pytest.mark.parametrize(
    ("keeps", "kept"),
    [
        ({"firstKeptEntryId": "c"}, ["two", "2"]),
        ({"retainedTail": [{"role": "user"}, {"role": "assistant"}]}, ["two", "2"]),
        ({"firstKeptEntryId": "e"}, []),
    ],
)
def test_compaction_keeps_a_summary_and_the_newest_entries(keeps, kept):
    compaction = pi_entry("e", "d", "compaction", summary="summary", usage={"input": 900, "output": 80}, **keeps)
    thread = parse(*OPENING, compaction, pi_reply("f", "e", "3", 600), pi_reply("g", "b", "4", 1000)).threads[0]
    assert sent(thread, 2) == ["summary", *kept]
    assert sent(thread, 3) == ["one", "1"]
    assert [turn.billed_input_tokens for turn in thread.turns if turn.passes] == [1100 + 900]


def test_version_1_is_a_list_whose_compaction_counts_positions():
    records = [*OPENING, pi_entry("", "", "compaction", summary="summary", firstKeptEntryIndex=3)]
    records.append(pi_reply("", "", "3", 600))
    plain = [{key: value for key, value in record.items() if key not in ("id", "parentId")} for record in records]
    assert sent(parse(*plain, version=None).threads[0], 2) == ["summary", "two", "2"]


def test_a_failed_reply_is_a_turn_only_if_it_was_billed_and_is_not_sent_again():
    failed = [pi_reply("e", "d", "half", 1200, "aborted"), pi_reply("f", "e", "none", 0, "error")]
    session = parse(*OPENING, *failed, pi_reply("g", "f", "3", 1200))
    assert sizes(session) == [[1000, 1100, 1200, 1200]] and sent(session.threads[0], 3) == ["one", "1", "two", "2"]


def test_a_fork_inherits_the_entries_older_than_itself():
    session = parse(*OPENING, pi_reply("e", "d", "3", 1200, timestamp=iso(60)), timestamp=iso(50), parentSession="/x")
    assert sizes(session) == [[1200]] and len(sent(session.threads[0], 0)) == 4


def test_what_is_not_sent_is_left_out():
    shell = {"role": "bashExecution", "command": "ls", "output": "a.py"}
    records = [
        pi_entry("e", "d", message=shell | {"excludeFromContext": True}),
        pi_entry("f", "e", message=shell),
        pi_entry("g", "f", "custom", data={"x": 1}),
        pi_entry("h", "g", "custom_message", content="note"),
        pi_entry("i", "h", "novelty"),
    ]
    session = parse(*OPENING, *records, pi_reply("j", "i", "3", 1200))
    assert sent(session.threads[0], 2)[4:] == ["Ran `ls`\na.py", "note"] and session.skipped == {"novelty": 1}


def test_a_repeated_entry_and_a_lost_parent_cost_nothing_else():
    session = parse(*OPENING, OPENING[-1], pi_reply("f", "lost", "3", 1200))
    assert sizes(session) == [[1000, 1100, 1200]] and len(sent(session.threads[0], 2)) == 4


def test_context_edits_reach_what_a_compaction_kept():
    records = [
        pi_entry("e", "d", "compaction", summary="summary", firstKeptEntryId="c"),
        pi_entry("f", "e", "context_edit", targetId="c", replacement={"content": "short"}),
        pi_entry("g", "f", "context_edit", targetId="d", replacement=None),
    ]
    assert sent(parse(*OPENING, *records, pi_reply("h", "g", "3", 600)).threads[0], 2) == ["summary", "short"]


def test_system_messages_patch_the_prefix():
    tools = [{"name": "read", "parameters": {}}, {"name": "mine", "parameters": {}}]
    first = {"role": "system", "sections": {"intro": "Hi.", "cwd": "/app"}, "toolsAdded": tools}
    patch = {"role": "system", "sections": {"cwd": None}, "toolsRemoved": [{"name": "mine"}]}
    records = [pi_entry("a", None, message=first), pi_reply("b", "a", "1", 1000), pi_entry("c", "b", message=patch)]
    blocks = parse(*records, pi_reply("d", "c", "2", 900)).threads[0].blocks
    ends = {block.subject or block.label: block.end for block in blocks if block.pinned}
    assert ends == {"read": 2, "mine": 1, "intro": 2, "cwd": 1}
    assert [block.definition.built_in for block in blocks if block.definition] == [True, False]


def test_a_turn_has_the_thinking_level_last_chosen():
    change = pi_entry("e", "d", "thinking_level_change", thinkingLevel="high")
    thread = parse(*OPENING, change, pi_reply("f", "e", "3", 1200), thinkingLevel="off").threads[0]
    assert [turn.effort for turn in thread.turns] == ["off", "off", "high"]
