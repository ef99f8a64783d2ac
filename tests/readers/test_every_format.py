"""What holds for every reader. A new format joins these tests by having a file in fixtures/formats."""

import codecs
import gzip
import json
import os
import random

import pytest
from xopen import xopen

import ctxprof
from ctxprof.readers import FORMATS, _recognise
from ctxprof.readers.files.source import Source
from tests.helpers import CASES, ROOT, check_invariants, run, save

FROM_CASES = [
    "prompt-snapshot.jsonl",
    "rewind.jsonl",
    "action-execution.json",
    "subagent-gave-up.jsonl",
    "bad-calls.json",
]
SAMPLES = [CASES / name for name in FROM_CASES] + sorted((ROOT / "fixtures/formats").glob("*.json*"))
every_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)

FUZZ_ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "25"))
ODD_VALUES = [None, True, -1, 0, 2**63, 1e308, 0.5, "", "x", "\x1b[2J", "9" * 30, [], [None], [[]], {}, {"type": []}]


def figures(done):
    """The result, without the places that rightly depend on how a file is laid out."""
    if done.exit_code:
        return done.exit_code
    report = json.loads(done.stdout)
    turns = [[(turn["segments"], turn["output_tokens"]) for turn in thread["turns"]] for thread in report["threads"]]
    return report["source"]["format"], report["totals"], turns, [one["rule"] for one in report["findings"]]


def test_every_reader_has_a_sample():
    recognised = {_recognise(Source.open(path))[0] for path in [*SAMPLES, *CASES.glob("*-trace.jsonl")]}
    assert recognised == set(FORMATS)


@every_sample
def test_it_is_recognised_without_a_name_and_adds_up(sample):
    by_name = run("profile", sample, "--json")
    assert figures(run("profile", "-", "--json", input=sample.read_bytes())) == figures(by_name)
    if by_name.exit_code:
        assert by_name.exit_code == 2 and by_name.stderr.count("\n") == 1
    else:
        check_invariants(ctxprof.profile(sample))
        assert run("profile", sample, "--json").stdout == by_name.stdout


def zstd(data, folder):
    with xopen(folder / "packed.zst", "wb", threads=0) as file:
        file.write(data)
    return (folder / "packed.zst").read_bytes()


WAYS_TO_SAVE = {
    "bom": lambda data, _: codecs.BOM_UTF8 + data,
    "crlf and empty rows": lambda data, _: b"\r\n" + data.replace(b"\n", b"\r\n\r\n"),
    "no final newline": lambda data, _: data.rstrip(),
    "utf-16": lambda data, _: data.decode().replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda data, _: data.decode().encode("utf-16-be"),
    "stray bytes at the end": lambda data, _: data + b"\xff\x1a",
    "stray bytes at the start": lambda data, _: b"\xfe\n" + data,
    "zero padding": lambda data, _: data + b"\0" * 100,
    "gzip": lambda data, _: gzip.compress(data),
    "zstd": zstd,
}


@every_sample
def test_the_way_it_was_saved_changes_nothing(sample, tmp_path):
    clean = figures(run("profile", sample, "--json"))
    for way, encode in WAYS_TO_SAVE.items():
        (tmp_path / "renamed.txt").write_bytes(encode(sample.read_bytes(), tmp_path))
        assert figures(run("profile", tmp_path / "renamed.txt", "--json")) == clean, way


def slots(value):
    """Every (container, key) in a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def mutate(records, chance):
    everything = list(slots(records))
    for container, key in chance.sample(everything, min(len(everything), chance.randint(1, 6))):
        if isinstance(container, list) and key >= len(container):
            continue
        action = chance.randrange(6)
        if action == 0:
            del container[key]
        elif action == 1 and isinstance(container, list):
            container.insert(chance.randrange(len(container)), json.loads(json.dumps(container[key])))
        elif action == 2:  # a string from elsewhere, which makes repeated ids and parent loops
            strings = [value for other, _ in everything if isinstance(other, dict) for value in other.values()]
            container[key] = chance.choice([value for value in strings if isinstance(value, str)] or [""])
        else:
            container[key] = json.loads(json.dumps(chance.choice(ODD_VALUES)))


@every_sample
def test_a_mangled_file_gives_a_sound_profile_or_a_clear_refusal(sample, tmp_path):
    text = sample.read_text()
    original = json.dumps([json.loads(text)] if sample.suffix == ".json" else list(map(json.loads, text.splitlines())))
    path = tmp_path / "mangled.jsonl"
    for seed in range(FUZZ_ROUNDS):
        records = json.loads(original)
        mutate(records, random.Random(seed))
        save(path, records)
        try:
            profile = ctxprof.profile(path)
        except ctxprof.CtxprofError as error:
            assert str(path) in str(error) and "a bug" not in str(error)
        else:
            assert [one.text for one in profile.session.diagnostics if one.kind == "reader_fault"] == []
            check_invariants(profile)
            assert json.dumps(ctxprof.as_dict(profile), allow_nan=False)
