import gzip
import json
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxprof
from ctxprof.model.samples import Sample, Samples
from ctxprof.model.session import SEGMENTS
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.report.exports import BY_SUFFIX
from ctxprof.render.report.request import Report, whole_numbers
from tests.helpers import CASES
from tests.render.sessions import write_hostile, write_session

# The input tokens that each file reports, as in expected.json.
TOTALS = [
    ("same-read-six-times.jsonl", 323_624),
    ("delegation.jsonl", 78_382),
    ("reread-after-compaction.jsonl", 76_380),
]


def export(path, suffix, **options):
    profile = ctxprof.profile(CASES / path, ctxprof.Options(**options))
    return profile, BY_SUFFIX[suffix](Report(profile, Disclosure(profile.session)))


def varints(stream):
    number = shift = 0
    for byte in stream:
        number, shift = number | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            yield number
            number = shift = 0


def message(data):
    """A protocol buffer's values, by field number."""
    fields, stream = defaultdict(list), iter(data)
    for key in varints(stream):
        value = next(varints(stream))
        fields[key >> 3].append(bytes(next(stream) for _ in range(value)) if key & 7 == 2 else value)
    return fields


@pytest.mark.parametrize(("name", "total"), TOTALS)
def test_folded_stacks_add_up(name, total):
    profile, data = export(name, ".folded")
    rows = [line.rpartition(" ") for line in data.decode().splitlines()]
    assert sum(int(count) for _, _, count in rows) == total
    assert sum(int(count) for stack, _, count in rows if "[waste: " in stack) == profile.totals.waste_tokens
    assert all(stack.partition(";")[0] in SEGMENTS for stack, _, _ in rows)


def test_a_command_cannot_add_frames_or_counts_to_a_folded_stack(tmp_path):
    path = write_session(tmp_path / "s.jsonl", [("Bash", {"command": "one; two\nsleep 5"}, "ok")])
    stacks = [line.rpartition(" ")[0].split(";") for line in export(path, ".folded")[1].decode().splitlines()]
    assert {len(stack) for stack in stacks if "Bash" in stack} == {3}
    assert not any(stack[-1].split()[-1].isdigit() for stack in stacks)


@pytest.mark.parametrize(("name", "total"), TOTALS)
def test_speedscope_profiles_add_up(name, total):
    profile, data = export(name, ".speedscope.json")
    file = json.loads(data)
    expected = [total, round(profile.totals.cost_usd * 1e6), profile.totals.peak_tokens]
    expected.append(1_000 * (profile.timing.total - profile.timing.user))
    assert [sum(one["weights"]) for one in file["profiles"]] == pytest.approx(expected, abs=1)
    for one in file["profiles"]:
        assert (one["endValue"], len(one["samples"])) == (sum(one["weights"]), len(one["weights"]))
        assert {file["shared"]["frames"][sample[0]]["name"] for sample in one["samples"]} <= set(SEGMENTS)


@pytest.mark.parametrize(("name", "total"), TOTALS)
def test_pprof_samples_add_up(name, total):
    profile, data = export(name, ".pb.gz")
    file = message(gzip.decompress(data))
    strings = [text.decode() for text in file[6]]
    assert [strings[message(kind)[1][0]] for kind in file[1]] == ["carried", "waste", "cost", "time"]
    samples = [message(sample) for sample in file[2]]
    sums = [sum(column) for column in zip(*(varints(sample[2][0]) for sample in samples), strict=True)]
    assert sums[:3] == pytest.approx([total, profile.totals.waste_tokens, profile.totals.cost_usd * 1e6], abs=1)
    names = {function[1][0]: strings[function[2][0]] for function in map(message, file[5])}
    assert {names[list(varints(sample[1][0]))[-1]] for sample in samples} <= set(SEGMENTS)


def test_an_unknown_cost_is_left_out():
    assert b"cost" not in gzip.decompress(export("unknown-model.jsonl", ".pb.gz")[1])
    assert b"cost" not in export("unknown-model.jsonl", ".speedscope.json")[1]
    assert b"Cost: **unknown**" in export("unknown-model.jsonl", ".md")[1]


@given(st.lists(st.floats(0, 5)))
def test_rounded_costs_add_up_to_the_bill(costs):
    rounded = whole_numbers(Samples(Sample(usd=cost) for cost in costs), "usd")
    assert sum(rounded) == pytest.approx(sum(costs) * 1e6, abs=0.51)
    assert all(cost >= 0 and abs(cost - costs[block] * 1e6) < 1.01 for block, cost in enumerate(rounded))


def test_markdown_gives_the_headline_and_one_line_for_the_clear_questions():
    text = export("same-read-six-times.jsonl", ".md")[1].decode()
    for words in ("**324k**", "API list price", "redundant", "over budget", "unlogged", "| config.py |"):
        assert words in text
    assert "**No evidence**: wrong tool, wrong parameters, too few calls, mishandled response" in text


def test_a_question_whose_rules_did_not_run_is_not_called_clear():
    text = export("same-read-six-times.jsonl", ".md", select=("thin-prompt",))[1].decode()
    assert "**No evidence**" not in text
    assert "**Not checked**: wrong tool, wrong parameters, too few calls, mishandled response" in text


def test_markdown_keeps_markup_as_text(tmp_path):
    text = export(write_hostile(tmp_path), ".md")[1].decode()
    assert r"\<img src=x" in text
    assert "<" not in text.replace(r"\<", "")
