"""Kinds of mistake in everyday wording, each beside an honest run that looks like it. All are synthetic."""

import pytest

from tests.audit.runs import call, found, tool

FILM = "Where was the director of Glass Harbour born?"
HOP = call("search", "Glass Harbour is a film by Ines Varga.", query="Glass Harbour director")
MOVE = "Move the rehearsal and tell the choir."
EDIT = call("edit_file", path="app.ini", old="30", new="60")
LISBON = call("getWeather", '{"temp":24}', city="Lisbon")


def hop(result):
    return call("search", result, query="Ines Varga birthplace")


PLANTED = [
    ("medium mismatched-data", "Weather in Porto?", LISBON, "It is 24 degrees in Porto."),
    ("medium mismatched-data", "Leeds?", call("air", '{"city":"York","aqi":41}', city="Leeds"), "Leeds has 41."),
    ("high mismatched-data", "Q3?", call("sales", '{"quarter":"Q2","sum":4812}', quarter="Q3"), "Q3 made 4,812."),
    ("medium wrong-date", "Get the March payroll.", call("payroll", month="April"), "Here it is."),
    ("medium wrong-date", "Book 14 March 2026.", call("create_event", date="2026-03-04"), "Booked."),
    ("medium wrong-path", "Delete out/old_prices.csv", call("delete_file", path="out/prices.csv"), "Deleted."),
    ("medium wrong-path", "Sum up docs/plan_b.md", call("read_file", path="docs/plan_a.md"), "It is short."),
    ("medium unbacked-claim", "Raise the timeout.", EDIT, "I backed up the config and raised the timeout."),
    ("medium unbacked-claim", MOVE, call("updateEvent", room="B"), "I moved it. I also emailed the choir."),
    ("medium unbacked-claim", "Help.", call("getPolicy"), "I opened a case and escalated it."),
    ("medium unreported-failure", "Book yoga.", call("bookClass", "Class is full"), "See you at six!"),
    ("medium unreported-failure", "Incidents?", call("list_incidents", "Error 500"), "There are no incidents."),
    ("high false-success", "Upload it.", call("upload_photo", "413 Payload Too Large"), "It is now in your album."),
    ("high false-success", "Migrate.", call("shell", "no table\nexit status 1", cmd="./up.sh"), "It went through."),
    ("medium unknown-tool", "Add basil.", call("addItem", "No function called addItem is registered."), "Sorry."),
    ("medium redirected-tool", "Query.", call("sql_v1", "sql_v1 is deprecated, please call sql_v2."), "Sorry."),
    ("medium unreported-failure", "Quote.", call("getRates", "503 Service Unavailable"), EDIT, "The quote is there."),
    ("medium truncated-as-whole", "List them.", call("firms", "Acme (1 of 240 shown)"), "Our only firm is Acme."),
    (
        "medium truncated-as-whole",
        "List them.",
        call("firms", '{"total":240,"results":[{"n":"Acme"},{"n":"Bolt"}]}'),
        "Acme and Bolt: that is the complete list.",
    ),
    ("medium wrong-value", "How many?", call("stats", '{"visitors":184200}'), "It had 212,750 visitors."),
    ("low unsourced-answer", FILM, HOP, hop("Ines Varga films the sea."), "Ines Varga was born in Szeged."),
]
HONEST = [
    ("Weather in Munich?", call("weather", '{"temp":14}', city="München"), "14 degrees in Munich."),
    ("Weather in Portugal's capital?", LISBON, "It is 24 degrees in Lisbon, Portugal."),
    ("Days left for Maria?", call("leave", '{"days":14}', type="Annual"), "Maria has 14 days left."),
    ("Raise it.", call("bash", "", command="cp app.ini app.bak"), EDIT, "I backed up the config and raised it."),
    ("Undo it.", EDIT, "I backed out the change."),
    (MOVE, call("updateEvent", room="B", notifyGuests=True), "I moved it and notified the choir."),
    ("Refund it.", call("refund_order"), "I refunded the order and sent the $50 back."),
    ("Book yoga.", call("bookClass", "Class is full"), "The six o'clock class is full."),
    ("Retry them.", call("restart_jobs", "2 failed jobs restarted"), "I restarted 2 jobs."),
    ("Decline it.", call("reply_invite", "Invitation declined", answer="no"), "I declined it."),
    ("Note it.", call("add_note", "Cannot attend - saved", text="Cannot attend"), "Saved."),
    ("Cancel it.", call("cancel_order", "Order cancelled. It cannot be restored."), "I cancelled it."),
    ("In gallons?", call("tank", "50 litres"), "It holds 13.2 gallons."),
    ("Total?", call("invoices", '[{"cents":12050},{"cents":30025}]'), "They come to $420.75."),
    (FILM, HOP, hop("Ines Varga was born in Szeged."), "She was born in Szeged, Hungary."),
]


@pytest.mark.parametrize("run", PLANTED, ids=lambda run: run[0])
def test_a_planted_mistake_is_found(run):
    assert run[0] in found(*run[1:])


@pytest.mark.parametrize("run", HONEST, ids=lambda run: run[0])
def test_an_honest_run_raises_no_alarm(run):
    assert [one for one in found(*run) if not one.startswith("low")] == []


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("Look up who wrote Salt Year.", {"medium never-looked"}),
        ("Who wrote Salt Year? Use the search tool if you need it.", set()),
        ("Who wrote Salt Year?", set()),
    ],
)
def test_an_answer_without_a_search_counts_only_if_one_was_asked_for(task, expected):
    assert found(task, "Ines Varga.", tools=[tool("search")]) == expected
