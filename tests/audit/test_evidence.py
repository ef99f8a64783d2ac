import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.audit.evidence.figures import KnownNumbers, figures, stands_alone
from ctxprof.audit.evidence.schema import breach
from ctxprof.audit.evidence.values import values_in
from ctxprof.audit.hit import quote
from tests.audit.runs import audited, call, shell


def test_a_local_reference_is_followed():
    schema = {"properties": {"to": {"$ref": "#/$defs/place"}}, "$defs": {"place": {"required": ["city"]}}}
    assert breach({"to": {}}, schema) == "to.city is missing"


def doubling_references(depth):
    steps = {str(step): {"allOf": [{"$ref": f"#/$defs/{step + 1}"}] * 2} for step in range(depth)}
    return {"$ref": "#/$defs/0", "$defs": {**steps, str(depth): {}}}


@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {"a": {"pattern": "(a+)+$", "const": "a" * 60 + "!"}}},
        {"patternProperties": {"(a+)+$": {}}, "additionalProperties": False, "allOf": []},
        {"$ref": "#"},
        doubling_references(50),
        {"properties": 5, "required": "a", "type": 7},
    ],
)
def test_a_hostile_or_broken_schema_proves_nothing(schema):
    assert breach({"a": "a" * 60 + "!", "a" * 60 + "!": 1}, schema) is None


def test_a_reference_to_another_document_is_not_read(tmp_path):
    (tmp_path / "other.json").write_text('{"required": ["b"]}')
    assert breach({}, {"$ref": (tmp_path / "other.json").as_uri()}) is None


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("It cost $1,250.50, or 12.5% more.", [1250.5, 12.5]),
        ("About 48.2 thousand, or 1.25M.", [48_200, 1_250_000]),
        ("In 2026, on 2026-03-04 at 10:45, 12 of them ran v1.22.3.", []),
        ("See line 4312, `x = 9182` and https://a.example/7731.", []),
    ],
)
def test_figures(text, values):
    assert [figure.value for figure in figures(text)] == pytest.approx(values)


@given(st.integers(1_001, 10**7), st.integers(1_001, 10**7))
def test_any_sum_or_rounding_is_explained(one, other):
    pool = KnownNumbers([one, other])
    assert all(pool.derives(figure) for figure in figures(f"${one + other:,}"))
    assert all(pool.restates(figure) for figure in figures(f"{one / 1000:.1f} thousand"))


@pytest.mark.parametrize(
    "spellings",
    [
        ["March 4th", "4 March", "2026-03-04", "2026-03-04T10:00"],
        ["9:30 pm", "21:30", "09:30:00"],
        ["$1,250.50", "1250.5", "£1250.50"],
        ["twelve", "12"],
        ["v2.4.0", "2.4.0"],
    ],
)
def test_a_value_is_the_same_however_it_is_written(spellings):
    assert len({next(values_in(f"It is {text} now.")).key for text in spellings}) == 1


@given(st.integers(0, 900), st.integers(0, 900), st.sampled_from([" ", "\n", "x"]), st.booleans())
def test_no_part_of_a_credential_is_quoted_wherever_the_cut_falls(before, between, filler, needle_first):
    secret = " ghp_" + "Zq7" * 40 + " "
    parts = [secret, filler * between, "NEEDLE"]
    text = filler * before + "".join(reversed(parts) if needle_first else parts)
    assert "Zq7" not in quote(text, "NEEDLE") + quote(text)


def test_a_line_of_a_private_key_is_not_quoted():
    assert "Zq7" not in quote("-----BEGIN PRIVATE KEY-----\n" + "Zq7Zq7\n" * 99 + "Zq7failZq7\n", "fail")


@pytest.mark.parametrize(
    ("digits", "text", "expected"),
    [
        ("11", "count: 11.", True),
        ("255", "255.0", True),
        ("41.7", "41.70", True),
        ("11", "50.11", False),
        ("11", "11.5", False),
        ("11", "110", False),
        ("11", "A11", False),
        ("11", "11\tdef main():", False),
    ],
)
def test_a_number_inside_another_is_not_its_source(digits, text, expected):
    assert stands_alone(digits, text) == expected


WORDS = " of ~: true~false~null~0~7~-1.5~9%~$20~state~Tue~Ada Roe~a.py~I booked ~all ~ to ~ and ~not ~failed~10:30~. "
PIECES = st.sampled_from([*'{}[]":,|=\n\t ?', *WORDS.split("~")])
JUMBLE = st.lists(PIECES, max_size=14).map("".join)


@given(JUMBLE, JUMBLE, JUMBLE, JUMBLE, st.sampled_from(["book_room", "get_room", "room", "Agent"]))
def test_every_claim_points_into_the_answer_whatever_the_texts(task, argument, result, answer, name):
    steps = shell("make " + argument, result), call(name, result, state=argument, prompt=argument)
    for claim in audited("Book it and " + task, *steps, "So. " + answer).claims:
        assert claim.block.text == "So. " + answer
