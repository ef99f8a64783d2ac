"""A file that gives no profile says which kind it is, and nothing that holds a conversation drops out of a folder."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.errors import MalformedRecordError, NotATranscriptError, OtherDocumentError, UnusedSessionError
from ctxprof.readers import UnansweredSessionError, read_path
from ctxprof.readers.discovery.walk import find_transcripts
from ctxprof.readers.files.source import Source
from tests.helpers import ROOT, ClaudeLog, run, save
from tests.readers.agent_logs import iso, pi_header, pi_reply, pi_user

MESSAGES = [{"role": "user", "content": "go"}, {"role": "assistant", "content": "ok"}]


def refusal(path):
    with pytest.raises(NotATranscriptError) as caught:
        read_path(path)
    return caught.value


def two_turns():
    log = ClaudeLog()
    for size in (1000, 50_000):
        log.user("go")
        log.reply(size)
    return "".join(json.dumps(record) + "\n" for record in log.records)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('{"name": "shop", "type": "module"}', OtherDocumentError),
        ('{"name": "shop", "vers', NotATranscriptError),
        (json.dumps({"a": {"b": {"c": {"d": {"e": [{"said": [one]} for one in MESSAGES]}}}}}), NotATranscriptError),
        (json.dumps({"blob": "x" + json.dumps(MESSAGES)}), NotATranscriptError),
        ('{"steps": [{"spent": {"prompt_tokens": 50000}}]}', NotATranscriptError),
    ],
)
def test_only_sound_json_with_no_conversation_is_another_document(tmp_path, text, kind):
    (tmp_path / "a.json").write_text(text)
    assert type(refusal(tmp_path / "a.json")) is kind


def test_a_session_with_no_prompt_differs_from_one_with_no_answer(tmp_path):
    assert type(refusal(save(tmp_path / "a.jsonl", [pi_header()]))) is UnusedSessionError
    error = refusal(save(tmp_path / "b.jsonl", [pi_header(), pi_user("a", None, "go")]))
    assert (type(error), len(error.session.unstarted)) == (UnansweredSessionError, 1)


def test_a_fork_that_only_copies_says_so(tmp_path):
    records = [
        pi_header(timestamp=iso(60), parentSession="/old"),
        pi_user("a", None, "go"),
        pi_reply("b", "a", "ok", 8),
    ]
    error = refusal(save(tmp_path / "a.jsonl", records))
    assert type(error) is UnusedSessionError and "copy of its parent" in str(error)


@pytest.mark.parametrize(
    "preamble", ["npm warn exec\n", '[INFO] installing "agent" {1/2}\n' * 200, "2027-01-02T10:00:00Z "]
)
@pytest.mark.parametrize("text", [two_turns(), json.dumps(MESSAGES, indent=1)], ids=["lines", "document"])
def test_a_transcript_after_other_output_is_found_and_read(tmp_path, preamble, text):
    if not preamble.endswith("\n"):  # a time on every line, as CI logs have
        text = "".join(preamble + line for line in two_turns().splitlines(keepends=True))
        preamble = ""
    (tmp_path / "run.log").write_text(preamble + text)
    (tmp_path / "build.log").write_text('built\n{"files": 3}\n')
    assert find_transcripts([tmp_path]) == [tmp_path / "run.log"]
    assert read_path(tmp_path / "run.log").gaps == []


def test_a_stray_request_hides_no_transcript(tmp_path):
    (tmp_path / "smoke.request.json").write_text(json.dumps({"model": "gpt-4.1", "messages": MESSAGES[:1]}))
    (tmp_path / "run.json").write_text(json.dumps(MESSAGES))
    assert find_transcripts([tmp_path]) == [tmp_path, tmp_path / "run.json"]


@given(st.integers(0, len(two_turns()) - 200), st.integers(200, 2000))
def test_zero_bytes_in_place_of_records_never_pass(tmp_path_factory, start, length):
    data = bytearray(two_turns().encode())
    data[start : start + length] = bytes(len(data[start : start + length]))
    path = tmp_path_factory.mktemp("zeros") / "s.jsonl"
    path.write_bytes(data)
    assert run("check", path, "--max-peak", "40k").exit_code in (1, 2)


def test_a_readers_own_bug_is_not_blamed_on_the_file():
    def handle(record, at):
        if record["refuse"]:
            raise MalformedRecordError
        return {}["a secret"]

    source = Source("test", value=[{"refuse": True}, {"refuse": False}])
    source.feed(handle)
    damaged, bug = source.diagnostics
    assert (damaged.kind, bug.kind, bug.lost) == ("malformed", "reader_fault", True)
    assert "a bug in ctxprof" in bug.text and "secret" not in bug.text


@pytest.mark.parametrize("sample", ["pi", "qwen-code", "copilot-cli"])
def test_any_record_removed_from_a_chain_is_a_gap(tmp_path, sample):
    records = list(map(json.loads, (ROOT / f"fixtures/formats/{sample}.jsonl").read_text().splitlines()))
    if sample == "copilot-cli":
        records = [one | {"parentId": f"e{number - 1}" if number else None} for number, one in enumerate(records)]
    named = {one.get("parentId") or one.get("parentUuid") for one in records}
    assert read_path(save(tmp_path / "s.jsonl", records)).diagnostics == []
    for removed in (one for one in records if (one.get("id") or one.get("uuid")) in named):
        session = read_path(save(tmp_path / "s.jsonl", [one for one in records if one is not removed]))
        assert "records" in [gap.kind for gap in session.gaps]
