"""The gate's outcome as Markdown: a short comment for a pull request, and a step summary with everything."""

from collections.abc import Iterable
from itertools import chain, zip_longest

from ctxprof.gate.verdict import Check, Contributor, Judgement, Outcome
from ctxprof.render import markdown
from ctxprof.render.check.text import LABELS, TEXT_WIDTH, full_name, headline, problem_text, values, worst_first
from ctxprof.units import plural

COMMENT_MARK = "<!-- ctxprof check -->"  # by which a workflow finds its own comment again
_COMMENT_BYTES = 65_000  # GitHub refuses a comment of more than 65,536 characters
_COMMENT_ROWS = 10
_CAUSES = 3
_SUMMARY_BYTES = 900_000  # GitHub drops a summary of more than 1 MiB
_SUMMARY_ROWS = 100
_LIMITS_HEAD = "| Result | Session | Check | Limit | Actual | Detail |\n|---|---|---|--:|--:|---|"
_GROWTH_HEAD = "| Result | Session | Check | Limit | Change | Detail |\n|---|---|---|--:|--:|---|"

_Checks = list[tuple[Judgement, Check]]


def comment(outcome: Outcome) -> str:
    """The verdict, the change against the baseline, and the top causes."""
    judgements = worst_first(outcome)
    checks = [(judgement, check) for judgement in judgements for check in judgement.checks]
    growth = [pair for pair in checks if pair[1].unit == "growth"]
    limits = [pair for pair in checks if pair[1].unit != "growth"]
    rows = [row for judgement in judgements for row in _problem_rows(judgement)]
    rows += [_check_row(*pair) for pair in sorted(limits, key=lambda pair: pair[1].status == "passed")]
    causes = _causes(checks)
    parts = [
        f"{COMMENT_MARK}\n## ctxprof check\n\n**{headline(outcome)}**",
        *_table(_LIMITS_HEAD, rows, _COMMENT_ROWS),
        "### Against the baseline" if growth else "",
        *_table(_GROWTH_HEAD, [_check_row(*pair) for pair in growth], _COMMENT_ROWS),
        "### Top causes\n\n" + "\n".join(causes) if causes else "",
        *_notes(outcome, _COMMENT_ROWS),
    ]
    return _within(_COMMENT_BYTES, parts) + "\n"


def step_summary(outcome: Outcome) -> str:
    judgements = worst_first(outcome)
    rows = [row for one in judgements for row in _problem_rows(one) + [_check_row(one, check) for check in one.checks]]
    parts = [
        f"## ctxprof check\n\n**{headline(outcome)}**",
        *_table(_LIMITS_HEAD, rows, _SUMMARY_ROWS),
        *_notes(outcome, _SUMMARY_ROWS),
        *(section for judgement in judgements[:_SUMMARY_ROWS] for section in _contributors(judgement)),
    ]
    return _within(_SUMMARY_BYTES, parts) + "\n\n"


def _causes(checks: _Checks) -> list[str]:
    """The largest of each failed check, then the second largest, and so on. With no failure, what grew."""
    lists = [[(*pair, one) for one in pair[1].contributors] for pair in checks if pair[1].status == "failed"]
    lists = lists or [[(*pair, one) for one in pair[1].grown] for pair in checks]
    lines: dict[str, str] = {}
    for judgement, check, one in filter(None, chain.from_iterable(zip_longest(*lists))):
        if len(lines) < _CAUSES and one.what not in lines:
            where = f"{check.title}, in {markdown.code(full_name(judgement), TEXT_WIDTH)}"
            what = markdown.code(one.what, TEXT_WIDTH)
            lines[one.what] = f"{len(lines) + 1}. **{markdown.escaped(one.amount)}** {what} ({where}). {_fix(one)}"
    return list(lines.values())


def _within(most_bytes: int, parts: Iterable[str]) -> str:
    size = 0
    return "\n\n".join(part for part in parts if part and (size := size + len(part.encode()) + 2) < most_bytes)


def _table(head: str, rows: list[str], most: int) -> list[str]:
    left_out = f"Left out: {plural(len(rows) - most, 'more row')}." if len(rows) > most else ""
    return ["\n".join([head, *rows[:most]]), left_out] if rows else []


def _notes(outcome: Outcome, most: int) -> list[str]:
    return [f"Note: {markdown.code(note, TEXT_WIDTH)}" for note in outcome.notes[:most]]


def _problem_rows(judgement: Judgement) -> list[str]:
    name = _code(full_name(judgement))
    return [_row("ERROR", name, "read in full", "", "", _code(problem_text(one))) for one in judgement.problems]


def _check_row(judgement: Judgement, check: Check) -> str:
    actual, limit = values(check)
    hedge = "at least " * (check.at_least and check.actual is not None)
    name = _code(full_name(judgement))
    return _row(LABELS[check.status], name, check.title, _code(limit), hedge + _code(actual), _code(check.note))


def _contributors(judgement: Judgement) -> list[str]:
    return [
        "\n".join(
            [
                f"### {check.title.capitalize()} in {_code(full_name(judgement))}\n",
                "| Amount | Contributor | Fix |\n|--:|---|---|",
                *(_row(_code(one.amount), _code(one.what), _fix(one)) for one in check.contributors),
                f"\n{check.more:,} more are smaller." if check.more else "",
            ]
        )
        for check in judgement.checks
        if check.contributors
    ]


def _fix(contributor: Contributor) -> str:
    """It may name a tool, and that name must not become a link or a mention."""
    return markdown.text(contributor.fix, TEXT_WIDTH)


def _row(*cells: str) -> str:
    return markdown.table_row(cells)


def _code(text: str) -> str:
    # A backslash before a bar would undo the bar's own escape in a table.
    return markdown.code(text, TEXT_WIDTH).replace("\\|", "\\ |").replace("|", "\\|")
