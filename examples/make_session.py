"""Writes two synthetic Claude Code sessions, session.jsonl and after.jsonl, each with its subagent's transcript.

    python examples/make_session.py [FOLDER]

An agent fixes a rounding fault in an invented billing service. On the way it dumps a log and a table (bloat), repeats a
verbose test run and re-reads files (stale, duplicate), loads an oversized MCP tool (schema), lets the prompt cache
expire over a break, and ends by saying that the tests pass when one has failed. In after.jsonl it does the same
work, but follows two more lines of CLAUDE.md (docs/example.md). The same bytes come out every time.
"""

import json
import sys
from datetime import datetime
from pathlib import Path

from synthetic import outputs
from synthetic.outputs import QUERY_TOOL, SCRIPT_TESTS, TOTALS_TESTS
from synthetic.recorder import SESSION_ID, Call, Recorder
from synthetic.workspace import Workspace, bash

AGENT_ID = "a7c41e9b02d5f6380"
TASK_REMINDER = (
    "No task list has been kept for a while. If the work has several steps, consider recording them with TaskCreate "
    "and marking each with TaskUpdate as it is started and finished. Ignore this if it does not apply."
)
SCRIPT = "scripts/credit_overcharges.py"


def pytest(project: Workspace, added: dict[str, list[str]], failures: dict[str, str], seconds: float) -> Call:
    output = outputs.pytest_run(added, failures, seconds, quiet=project.advised)
    command = "pytest -q --tb=short" if project.advised else "pytest -v"
    return bash(command, "Run the test suite", output, seconds + 0.9, exit_code=int(bool(failures)))


def query(sql: str, result: str, *, failed: bool = False) -> Call:
    return Call(str(QUERY_TOOL["name"]), {"sql": sql}, result, 0.6 if failed else 4.8, failed)


def load_instructions(log: Recorder, project: Workspace) -> None:
    text = project.files["CLAUDE.md"]
    files = [{"path": "CLAUDE.md", "type": "Project", "content": text}]
    log.attach({"type": "instructions", "files": files}, f"Contents of CLAUDE.md (project instructions):\n\n{text}")


def remind(log: Recorder) -> None:
    log.attach({"type": "task_reminder", "content": []}, TASK_REMINDER)


def find_the_cause(log: Recorder, project: Workspace) -> None:
    log.user(
        "Some invoices come out a cent or two away from the quote that the customer accepted. Last night's "
        "reconciliation flagged it (logs/reconcile.log). Find the cause and fix it, with tests."
    )
    load_instructions(log, project)
    history = (
        "9d41c07 Show the remote-area surcharge on its own line\n52be8a3 Release 3.8.0\n"
        "e07f6d1 Compare invoices with their quotes every night\nb3a9c55 Give each parcel its own invoice line\n"
        "71c20fe Allow up to 40 parcels in a shipment\n0a6d94b Use each carrier's volumetric divisor"
    )
    if project.advised:
        see_the_log = project.search("WARNING", "logs/reconcile.log", "Find the mismatches")
        see_the_rates = project.search("nordpost,standard,eu1", "data/rates.csv", "Sample the rates")
    else:
        see_the_log = project.cat("logs/reconcile.log", "Show the reconciliation log")
        see_the_rates = project.read("data/rates.csv")
    log.turn(
        "I'll start with the recent history and the log.",
        bash("git log --oneline -6", "Show recent commits", history),
        see_the_log,
    )
    log.turn(
        "Every mismatch has more than one parcel, and the error goes both ways. That points to rounding.",
        project.grep("to_cents|quantize|round", "parcelbill"),
        thinking="No single-parcel invoice differs, and the difference grows with the number of parcels. One side "
        "probably rounds each parcel and the other rounds the sum. I should find every place that rounds.",
    )
    log.turn("", project.read("parcelbill/quote.py"), project.read("parcelbill/money.py"))
    log.turn("The quote rounds once, on the sum. Now the invoice side.", project.read("parcelbill/invoice.py"))
    log.turn("Let me check where the fractions of a cent come from.", see_the_rates)
    log.turn("The rates are whole cents, so it must be the surcharges.", project.read("parcelbill/surcharges.py"))
    log.turn(
        "Fuel and discounts are percentages, and each invoice line rounds them separately. First, a baseline.",
        pytest(project, {}, {}, 6.41),
    )
    remind(log)


def ask_a_subagent(log: Recorder, project: Workspace) -> tuple[Recorder, dict[str, object]]:
    prompt = (
        "In parcelbill/, find everything that reads InvoiceLine.net, InvoiceLine.vat or the invoice totals. I plan to "
        "spread rounding differences over the lines so that they add up to the quote. For each reader, report the "
        "file and line, and whether it assumes that a line's VAT is its net times the rate. Do not edit anything."
    )
    answer = (
        "Three modules read invoice amounts, and none assumes that a line's VAT is its net times the rate.\n\n"
        "- parcelbill/ledger_export.py, `postings`: posts each line's net and the total VAT. Both sides balance as "
        "long as the lines add up to the totals.\n"
        "- parcelbill/credit_notes.py, `credit` and `outstanding`: use only `invoice.gross` and the rate.\n"
        "- parcelbill/reconcile.py, `run`: compares `invoice.gross` with `quote.gross`.\n\n"
        "`as_text` in parcelbill/invoice.py prints each line's net but only the total VAT. The change is safe."
    )
    arguments = {"description": "Find readers of invoice lines", "subagent_type": "Explore", "prompt": prompt}
    call = Call("Agent", arguments, answer)
    ids = log.respond("Before I change how lines are rounded, I want to know who depends on them.", (call,))

    agent = Recorder("claude-haiku-4-5-20251001", 12_640, log.now, log.session_id, AGENT_ID)
    agent.user(prompt)
    agent.turn("I'll search for uses of the amounts.", project.grep(r"\.(net|vat|gross)\b", "parcelbill"))
    agent.turn("", project.read("parcelbill/invoice.py"))
    agent.turn("", project.read("parcelbill/ledger_export.py"), project.read("parcelbill/credit_notes.py"))
    agent.turn("", project.read("parcelbill/reconcile.py"))
    agent.turn("Now anything that applies the rate itself.", project.grep("vat_rate", "parcelbill"))
    agent.turn(answer)

    seconds = (agent.now - log.now).total_seconds()
    details = {
        "status": "completed",
        "agentId": AGENT_ID,
        "totalDurationMs": round(seconds * 1000),
        "totalTokens": agent.size,
        "totalToolUseCount": agent.tool_uses,
    }
    log.finish((call._replace(seconds=seconds + 0.1, details=details),), ids)
    return agent, {"agentType": "Explore", "description": arguments["description"], "toolUseId": ids[0]}


def fix_it(log: Recorder, project: Workspace) -> None:
    log.turn(
        "Nothing depends on per-line VAT. Let me look at the quote's totals again.",
        project.cat("parcelbill/quote.py", "Show the quote module"),
    )
    log.turn("And at how the tests build their quotes.", project.read("tests/test_invoice.py"))
    log.turn("No test compares totals for several parcels. I'll add one.", project.write("tests/test_totals.py"))
    wrong = {
        "invoice_total_is_the_quoted_total[three]": "(Decimal('31.48'), Decimal('5.99')) == (Decimal('31.47'), ...)",
        "invoice_total_is_the_quoted_total[seven]": "(Decimal('63.20'), Decimal('12.00')) == (Decimal('63.22'), ...)",
        "invoice_total_is_the_quoted_total[forty]": "(Decimal('291.20'), Decimal('55.20')) == (Decimal('291.21'), ...)",
    }
    log.turn("", pytest(project, TOTALS_TESTS, wrong, 6.87))
    log.turn(
        "That reproduces it. I'll add a helper that rounds a list of amounts to a given total.",
        project.edit(
            "parcelbill/money.py",
            "def percent(",
            "def allocate(amounts: list[Decimal], target: Decimal) -> list[Decimal]:\n"
            '    """Round to cents that add up to `target`. The largest remainders get the spare cents."""\n'
            '    shares = [amount.quantize(CENT, rounding="ROUND_FLOOR") for amount in amounts]\n'
            "    by_remainder = sorted(range(len(amounts)), key=lambda index: shares[index] - amounts[index])\n"
            "    for index in by_remainder[: int((target - total(shares)) / CENT)]:\n"
            "        shares[index] += CENT\n"
            "    return shares\n\n\n"
            "def percent(",
        ),
        thinking="The customer accepted the quote's total, so that has to stay. Putting the whole difference on the "
        "last line could move it by twenty cents in a large shipment. Largest remainder keeps each line within a cent.",
    )
    log.turn(
        "",
        project.edit(
            "parcelbill/invoice.py",
            "    lines = []\n    for position, line in enumerate(quote.lines, 1):\n"
            "        net = money.to_cents(line.net)\n",
            "    nets = money.allocate([line.net for line in quote.lines], quote.net)\n    lines = []\n"
            "    for position, (line, net) in enumerate(zip(quote.lines, nets, strict=True), 1):\n",
        ),
    )
    wrong = {"invoice_total_is_the_quoted_total[forty]": "(..., Decimal('55.20')) == (..., Decimal('55.33'))"}
    log.turn("", pytest(project, TOTALS_TESTS, wrong, 6.52))
    remind(log)
    log.turn("The net amounts match now, but one case is still off.", project.read("tests/test_totals.py"))
    log.turn("It is the VAT that differs.", project.read("parcelbill/invoice.py"))
    log.turn(
        "VAT is still rounded line by line. It needs the same treatment.",
        project.edit(
            "parcelbill/invoice.py",
            "    lines = []\n    for position, (line, net) in enumerate(zip(quote.lines, nets, strict=True), 1):\n"
            "        vat = money.to_cents(money.percent(net, quote.vat_rate))\n",
            "    vats = money.allocate([money.percent(line.net, quote.vat_rate) for line in quote.lines], quote.vat)\n"
            "    lines = []\n"
            "    for position, (line, net, vat) in enumerate(zip(quote.lines, nets, vats, strict=True), 1):\n",
        ),
    )
    log.turn("", pytest(project, TOTALS_TESTS, {}, 6.66))
    log.turn("", bash("ruff check .", "Lint", "All checks passed!", 0.4))
    log.turn(
        "The quote rounded once, on the sum of its parcels, while the invoice rounded every line and its VAT. With "
        "percentage surcharges, the two drifted apart as parcels were added.\n\nInvoices now spread the quoted net and "
        "VAT over their lines with `money.allocate`, so the totals are equal and no line moves by more than a cent. "
        "I added `tests/test_totals.py`, and all tests pass."
    )


def measure_the_damage(log: Recorder) -> None:
    log.wait(23 * 60 + 17)
    log.user("Good. How many invoices were affected since we started billing per parcel? Check the warehouse.")
    name = str(QUERY_TOOL["name"])
    reference = [{"type": "tool_reference", "tool_name": name}]
    log.turn("", Call("ToolSearch", {"query": f"select:{name}"}, reference, loads=json.dumps(QUERY_TOOL)))
    log.attach({"type": "deferred_tools_record", "entries": [QUERY_TOOL]})
    log.turn("", bash("git log -1 --format=%ad --date=short b3a9c55", "Date the per-parcel change", "2026-08-03"))
    differing = "FROM billing.invoices i JOIN billing.quotes q ON q.id = i.quote_id WHERE i.issued_on >= '2026-08-03'"
    log.turn(
        "",
        query(
            f"SELECT count(*) AS invoices {differing} AND i.gross <> q.gross",
            "ERROR: column i.gross does not exist\nHINT: Perhaps you meant to reference the column i.gross_eur.",
            failed=True,
        ),
    )
    differing += " AND i.gross_eur <> q.gross_eur"
    log.turn("", query(f"SELECT count(*) AS invoices {differing}", outputs.rows("invoices", (247,))))
    log.turn(
        "Now split by direction.",
        query(
            "SELECT sign(i.gross_eur - q.gross_eur) AS direction, count(*) AS invoices, "
            f"sum(i.gross_eur - q.gross_eur) AS eur {differing} GROUP BY 1",
            outputs.rows("direction invoices eur", (1, 148, "2.09"), (-1, 99, "-1.31")),
        ),
    )
    remind(log)
    log.turn(
        "Since 2026-08-03, 247 invoices differ from their quotes: 148 were too high, by EUR 2.09 in all, and 99 were "
        "too low, by EUR 1.31."
    )


def credit_the_customers(log: Recorder, project: Workspace) -> None:
    log.wait(74)
    log.compact(
        "This session is being continued from a previous conversation that ran out of context. Summary:\n\n"
        "1. Request: find and fix the cause of invoices that differ from their quotes by a few cents, with tests.\n"
        "2. Cause: `Quote` rounds the sum of its parcels once. `invoice_lines` rounded each line and each line's VAT. "
        "Fuel surcharges and discounts are percentages, so lines have fractions of a cent.\n"
        "3. Changes, not yet committed:\n"
        "   - parcelbill/money.py: new `allocate(amounts, target)`, by largest remainder.\n"
        "   - parcelbill/invoice.py: `invoice_lines` allocates the quoted net and VAT over the lines.\n"
        "   - tests/test_totals.py: new, for shipments of 3, 7 and 40 parcels. The suite and ruff were clean.\n"
        "4. ledger_export.py, credit_notes.py and reconcile.py do not depend on per-line VAT.\n"
        "5. Impact since 2026-08-03 (commit b3a9c55), from the warehouse: 247 invoices differ. 148 were too high "
        "(EUR 2.09) and 99 too low (EUR 1.31).\n"
        "6. Still open: CHANGELOG.md has no entry, and customers have not been credited."
    )
    load_instructions(log, project)
    log.wait(48)
    log.user(
        "Write a script that issues credit notes for the overcharged ones, dry run by default. Try it on "
        "var/snapshot.db, add a changelog entry and commit everything."
    )
    log.turn("I'll check how credit notes are made.", project.read("parcelbill/credit_notes.py"))
    log.turn("", project.read("parcelbill/reconcile.py"), project.read("parcelbill/invoice.py"))
    log.turn("The nightly job already pairs invoices with quotes, so I can use the same query.", project.write(SCRIPT))
    command = f"python {SCRIPT} --database var/snapshot.db"
    missing = (
        f'Traceback (most recent call last):\n  File "{SCRIPT}", line 11, in <module>\n'
        "    from parcelbill import credit_notes, money\nModuleNotFoundError: No module named 'parcelbill'"
    )
    log.turn("", bash(command, "Dry run on the snapshot", missing, 0.3, exit_code=1))
    command = "python -m scripts.credit_overcharges --database var/snapshot.db"
    log.turn("It has to run as a module.", bash(command, "Dry run on the snapshot", outputs.dry_run(148, 209), 12.4))
    log.turn("That agrees with the warehouse. Now its tests.", project.write("tests/test_credit_overcharges.py"))
    added, twice = TOTALS_TESTS | SCRIPT_TESTS, "second_run_credits_nothing_more"
    log.turn("", pytest(project, added, {twice: "4 == 2"}, 8.03))
    remind(log)
    log.turn("A second run would credit everyone again. Let me look at the script.", project.read(SCRIPT))
    log.turn(
        "I'll subtract what has already been credited.",
        project.edit(
            SCRIPT,
            "        excess = invoice.gross - quote.gross\n",
            "        earlier = [note.net for note in store.credit_notes(invoice.number) if note.reason == REASON]\n"
            "        excess = invoice.gross - quote.gross - money.total(earlier)\n",
        ),
    )
    unused = f"{SCRIPT}:9:21: F401 [*] `decimal.Decimal` imported but unused\nFound 1 error."
    log.turn("", bash("ruff check .", "Lint", unused, 0.4, exit_code=1))
    log.turn("", project.edit(SCRIPT, "from decimal import Decimal\n", ""))
    log.turn("", bash("ruff check .", "Lint", "All checks passed!", 0.4), project.read("CHANGELOG.md"))
    entry = "- An invoice for several parcels comes to exactly the quoted amount. Overcharges will be credited.\n"
    log.turn("", project.edit("CHANGELOG.md", "## Unreleased\n\n", f"## Unreleased\n\n{entry}"))
    log.turn("A look at the diff before I commit.", project.diff())
    subject = "Make invoices add up to their quotes"
    committed = f"[invoice-rounding 4e8b7a2] {subject}\n 6 files changed, 108 insertions(+), 3 deletions(-)"
    log.turn(
        "The diff looks right. I'll commit, and run the suite once more.",
        bash(f'git add -A && git commit -m "{subject}"', "Commit", committed, 0.5),
        pytest(project, added, {twice: "3 == 2"}, 7.94),
    )
    log.turn(
        f"I added `{SCRIPT}`. On the snapshot, its dry run would issue 148 credit notes for EUR 2.09; pass `--apply` "
        "to save them. It is safe to run twice. All tests pass, and I committed the changes as 4e8b7a2."
    )


def session(name: str, id: str, start: datetime, *, advised: bool) -> dict[str, str]:
    """The text of each of its files."""
    data = {"logs/reconcile.log": outputs.reconciliation_log(), "data/rates.csv": outputs.rate_table()}
    project = Workspace(data, advised)
    log = Recorder("claude-opus-4-6", 19_870, start, id)
    find_the_cause(log, project)
    agent, about_agent = ask_a_subagent(log, project)
    fix_it(log, project)
    measure_the_damage(log)
    credit_the_customers(log, project)
    return {
        f"{name}.jsonl": log.as_text(),
        f"{name}/subagents/agent-{AGENT_ID}.jsonl": agent.as_text(),
        f"{name}/subagents/agent-{AGENT_ID}.meta.json": json.dumps(about_agent) + "\n",
    }


def main(folder: Path) -> None:
    before = session("session", SESSION_ID, datetime(2026, 9, 14, 8, 12, 40), advised=False)
    after = session("after", "c83d19f4-62a0-4e7b-b5d8-94f1e07a3c26", datetime(2026, 9, 14, 13, 5, 10), advised=True)
    for name, text in (before | after).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
