"""The synthetic cases of fixtures/cases, whose right answers were worked out apart from this code."""

import json
from collections import Counter
from typing import get_args

import pytest

from ctxprof import audit, waste
from ctxprof.model.audit import QUESTIONS, VERDICTS
from ctxprof.model.rule import Severity
from ctxprof.model.session import CacheCause
from tests.helpers import CASES, run

EXPECTED = json.loads((CASES / "expected.json").read_text())
COUNTS = [
    *("duplicate+stale", "cache_miss_tokens", "findings", *get_args(Severity)),
    *(rule.name for rule in waste.RULES),
    *(f"rule.{rule.name}" for rule in audit.RULES),
    *(f"cause.{cause}" for cause in get_args(CacheCause)),
    *(f"question.{question}" for question in QUESTIONS),
    *(f"question.{question}@{message}" for question in QUESTIONS for message in range(20)),
    *(f"claims.{verdict}" for verdict in VERDICTS),
]


def measure(report):
    """Every figure that expected.json can name. A count is 0 only if its name is known, so a misspelt one fails."""
    figures = Counter(dict.fromkeys(COUNTS, 0))
    figures.update({name: len(report[name]) for name in ("threads", "diagnostics", "cache_misses")})
    turns = report["threads"][0]["turns"]
    for segment in turns[0]["segments"]:
        figures[f"first.{segment}"] = turns[0]["segments"][segment]
        figures[f"last.{segment}"] = turns[-1]["segments"][segment]
    for item in report["waste"]:
        figures[item["rule"]] += item["tokens"]
        figures["duplicate+stale"] += item["tokens"] * (item["rule"] in ("duplicate", "stale"))
    for miss in report["cache_misses"]:
        figures[f"cause.{miss['cause']}"] += 1
        figures["cache_miss_tokens"] += miss["tokens"]
    for finding in report["findings"]:
        names = [f"rule.{finding['rule']}", finding["severity"]]
        if finding["severity"] != "low":
            question = f"question.{finding['question']}"
            names += ["findings", question, f"{question}@{finding['at']['message']}"]
        figures.update(names)
    figures.update(f"claims.{claim['verdict']}" for claim in report["claims"])
    figures["best_saving"] = max([0, *(one["saved_tokens"] for one in report["recommendations"])])
    return {**figures, **report["totals"]}


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: f"{case['group']}:{case['file']}")
def test_case(case):
    done = run(case["command"], CASES / case["file"], *case["args"], *["--json"] * bool(case["expect"]))
    assert done.exit_code == case["exit"], done.stderr
    figures = measure(json.loads(done.stdout)) if case["expect"] else {}
    for name, expected in case["expect"].items():
        actual = figures[name]
        assert expected[0] <= actual <= expected[1] if isinstance(expected, list) else actual == expected, name
