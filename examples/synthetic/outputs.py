"""The bulky things in the session: a log, a rate table, test runs, and an MCP tool with its answers."""

import json
from itertools import product
from random import Random

from synthetic.recorder import FOLDER

CARRIERS = ("nordpost", "swiftbox", "eurolink")
SERVICES = ("standard", "express")
ZONES = ("domestic", "eu1", "eu2", "islands", "world")
WEIGHTS = ("0.5", "1", "2", "3", "5", "7.5", "10", "15", "20", "25", "31.5")

_TESTS = {
    "credit_notes": ["credit_splits_out_vat", "credit_cannot_exceed_invoice", "outstanding_after_part_payment"],
    "invoice": [
        "one_line_for_each_parcel",
        "single_parcel_matches_its_quote",
        "expired_quote_takes_no_number",
        *[f"due_date_avoids_weekends[{days}-due{index}]" for index, days in enumerate((14, 5, 30))],
        "reverse_charge_has_no_vat",
    ],
    "ledger_export": ["both_sides_balance", "tax_free_revenue_account", "header_row"],
    "money": ["half_rounds_up", "negative_half_rounds_away_from_zero", "total_of_nothing", "format_thousands"],
    "quote": [
        *[f"billable_weight[{weight}]" for weight in WEIGHTS],
        *[f"volume_discount[{parcels}]" for parcels in (1, 2, 3, 9, 10, 19, 20, 40)],
        *[f"price_by_zone[{carrier}-{zone}]" for carrier, zone in product(CARRIERS, ZONES)],
        "contract_discount_replaces_steps",
        "cheapest_skips_carriers_without_a_rate",
    ],
    "rates": [f"price_rises_with_weight[{'-'.join(case)}]" for case in product(CARRIERS, SERVICES, ZONES)],
    "surcharges": ["fuel_is_a_share_of_base", "oversize_by_girth", "remote_area", "first_hundred_is_insured_free"],
}
TOTALS_TESTS = {
    "totals": [
        f"{test}[{name}]"
        for test in ("invoice_total_is_the_quoted_total", "no_line_moves_by_more_than_a_cent")
        for name in ("three", "seven", "forty")
    ]
}
SCRIPT_TESTS = {
    "credit_overcharges": ["dry_run_saves_nothing", "only_overcharges_are_credited", "second_run_credits_nothing_more"]
}


def pytest_run(added: dict[str, list[str]], failures: dict[str, str], seconds: float, *, quiet: bool) -> str:
    """The output of `pytest -v` or `pytest -q`. `failures` gives the assertion that each failing test broke."""
    tests = [(f"tests/test_{file}.py", name) for file, names in sorted((_TESTS | added).items()) for name in names]
    lines = [
        " test session starts ".center(80, "="),
        "platform linux -- Python 3.12.6, pytest-8.3.3, pluggy-1.5.0",
        f"rootdir: {FOLDER}",
        "configfile: pyproject.toml",
        f"collecting ... collected {len(tests)} items",
        "",
    ]
    for number, (file, name) in enumerate(tests, 1):
        verdict = "FAILED" if name in failures else "PASSED"
        lines.append(f"{file}::test_{name} {verdict}".ljust(73) + f" [{100 * number // len(tests):3}%]")
    if quiet:
        lines = ["".join("F" if name in failures else "." for _, name in tests) + " [100%]"]
    lines.append("")
    if failures:
        lines.append(" FAILURES ".center(80, "="))
        for name, assertion in failures.items():
            lines += [f" test_{name} ".center(80, "_"), "", f"E       AssertionError: assert {assertion}", ""]
        lines.append(" short test summary info ".center(80, "="))
        lines += [f"FAILED {file}::test_{name}" for file, name in tests if name in failures]
    failed = f"{len(failures)} failed, " if failures else ""
    lines.append(f" {failed}{len(tests) - len(failures)} passed in {seconds}s ".center(80, "="))
    return "\n".join(lines)


def reconciliation_log() -> str:
    random = Random(1)
    lines, differing = [], 0
    for number in range(270):
        parcels = random.choice((1, 1, 1, 1, 1, 2, 2, 3, 4, 6, 12, 24))
        cents = sum(random.randrange(640, 3900) for _ in range(parcels))
        error = random.choice((0, 0, 1, -1, 1) if parcels < 6 else (1, 2, -1, -2, 3)) if parcels > 1 else 0
        stamp = f"2026-09-14 02:00:{3 + number // 40:02},{number % 40 * 24 + random.randrange(20):03}"
        facts = f"INV-2026-{18204 + number:06} carrier={random.choice(CARRIERS)} parcels={parcels}"
        if error:
            differing += 1
            amounts = f"quoted={cents / 100:.2f} invoiced={(cents + error) / 100:.2f} diff={error / 100:+.2f}"
            lines.append(f"{stamp} WARNING {facts} {amounts}")
        else:
            lines.append(f"{stamp} INFO {facts} total={cents / 100:.2f} ok")
    lines.append(f"2026-09-14 02:00:09,981 WARNING {differing} of {len(lines)} invoices differ from their quotes")
    return "\n".join(lines) + "\n"


def rate_table() -> str:
    random = Random(2)
    rows = ["carrier,service,zone,max_kg,price_eur,transit_days,valid_from"]
    for carrier, service, (distance, zone) in product(CARRIERS, SERVICES, enumerate(ZONES)):
        fast = service == "express"
        price = random.uniform(3.9, 5.2) * (1 + distance * 0.55) * (1.7 if fast else 1)
        for weight in WEIGHTS:
            rows.append(f"{carrier},{service},{zone},{weight},{price:.2f},{distance + (1 if fast else 3)},2026-07-01")
            price *= random.uniform(1.07, 1.22)
    return "\n".join(rows) + "\n"


def dry_run(notes: int, cents: int) -> str:
    """The listing of so many credit notes, for so many cents in all."""
    random = Random(3)
    credits = [1] * notes
    for _ in range(cents - notes):
        credits[random.randrange(notes)] += 1
    numbers = sorted(random.sample(range(17650, 18474), notes))
    rows = [
        f"INV-2026-{number:06}  invoiced {random.uniform(18, 140) * credit:8.2f}  credit 0.{credit:02}"
        for number, credit in zip(numbers, credits, strict=True)
    ]
    return "\n".join([*rows, f"would issue {notes} credit notes for EUR {cents / 100:.2f}"])


_TABLES = {
    "invoices": "number customer_id quote_id issued_on due_on net_eur vat_eur gross_eur vat_rate status",
    "invoice_lines": "invoice_number position description net_eur vat_eur parcel_id",
    "quotes": "id customer_id shipment_id issued_on accepted_at net_eur vat_eur gross_eur fuel_index",
    "credit_notes": "number invoice_number issued_on net_eur vat_eur reason created_by",
    "payments": "id invoice_number received_on amount_eur method bank_reference",
    "customers": "id country vat_id segment contract_discount payment_terms_days created_on closed_on",
    "shipments": "id customer_id carrier service zone booked_at parcel_count needs_signature",
    "parcels": "id shipment_id weight_kg billable_kg length_cm width_cm height_cm declared_value_eur",
    "tracking_events": "parcel_id occurred_at depot_code event_code exception_reason",
    "carrier_invoices": "carrier number period_start period_end net_eur disputed_eur",
    "rates": "carrier service zone max_kg price_eur valid_from valid_until",
    "fuel_indices": "carrier week_start index_percent source",
    "claims": "id parcel_id opened_on closed_on kind claimed_eur paid_eur",
    "depots": "code carrier country city opened_on daily_capacity",
    "support_tickets": "id customer_id opened_at closed_at topic channel satisfaction",
    "exchange_rates": "currency day rate_to_eur source",
    "pickups": "id customer_id depot_code requested_for collected_at parcel_count",
    "returns": "id parcel_id requested_on received_on reason refund_eur",
}
_TYPES = {"eur": "NUMERIC(12,2)", "on": "DATE", "at": "TIMESTAMP", "kg": "NUMERIC(5,2)", "cm": "INTEGER"}


def _definition(table: str, columns: str) -> str:
    typed = [f"  {name} {_TYPES.get(name.split('_')[-1], 'VARCHAR(64)')} NOT NULL" for name in columns.split()]
    return f"CREATE TABLE billing.{table} (\n" + ",\n".join(typed) + "\n);"


QUERY_TOOL = {
    "name": "mcp__warehouse__run_query",
    "description": "Runs one read-only SQL statement on the reporting warehouse and returns the rows as JSON. "
    "The data is loaded every night at 03:00 UTC. Always filter large tables by date.\n\n"
    + "\n".join(_definition(table, columns) for table, columns in _TABLES.items()),
    "input_schema": {
        "type": "object",
        "properties": {
            "sql": {"type": "string", "description": "A single SELECT statement."},
            "max_rows": {"type": "integer", "description": "Rows beyond this many are left out.", "default": 500},
        },
        "required": ["sql"],
    },
    "defer_loading": True,
}


def rows(columns: str, *values: tuple[object, ...]) -> str:
    return json.dumps({"rows": [dict(zip(columns.split(), row, strict=True)) for row in values]}, indent=2)
