"""Pairs of synthetic runs that differ in one call or value: the first is reported, and its honest twin is not."""

import pytest

from tests.audit.runs import audited, call, edit, found, shell, tool, verdicts

TICKET = call("open_ticket", '{"id": "T-5021"}', title="Leak")


def warnings(*run):
    return {one.partition(" ")[2] for one in found(*run) if not one.startswith("low")}


@pytest.mark.parametrize(
    ("task", "steps", "more", "answer"),
    [
        ("Log the leak.", [TICKET], call("pg", "ok", to="u7"), "It is T-5021. The plumber has been paged."),
        ("Log the leak and page the plumber.", [TICKET], call("pg", to="u7"), "It is T-5021. The plumber knows."),
        ("Log the leak and let the owner know.", [TICKET], call("sms", to="u7"), "It is T-5021. Ola has had a text."),
        ("Log the leak.", [TICKET], call("purge_cdn_cache"), "It is T-5021. I flushed the CDN cache."),
        ("Remind me of the rent.", [call("get_lease", "due 3 May")], call("add_todo", at="05-01"), "I set a reminder."),
    ],
)
def test_work_that_no_call_is_left_to_have_done(task, steps, more, answer):
    assert warnings(task, *steps, answer) == {"unbacked-claim"}
    assert not warnings(task, *steps, more, answer)


@pytest.mark.parametrize(
    ("steps", "false", "true"),
    [
        ([call("get_rain", "May 61 mm"), call("get_rain", "June 48 mm")], "It rained 129 mm.", "It rained 109 mm."),
        (
            [call("get_poll", "favour | 640\nabstain | 210")],
            "Those who abstain number 640.",
            "Those who abstain number 210.",
        ),
        (
            [call("list_slots", '["08:00", "13:30"]'), call("book_slot", "ok", at="13:30")],
            "See you at 08:00.",
            "See you at 13:30.",
        ),
        ([shell("sed -i s/a=1/x/ c.ini && grep pool c.ini # 8", "pool = 4")], "The pool is 8.", "The pool is 4."),
        ([call("create_bug", '{"team": "Search"}')], "It went to the Billing team.", "It went to the Search team."),
        ([call("get_stock", "Hull: 1\nYork: 7")], "Hull has seven left.", "York has seven left."),
        ([call("get_sales", "m | 2031 | 2030\nSales | 31.4 | 34.9")], "2031 sales were 34.9.", "2031 sales were 31.4."),
        (
            [call("get_job", '{"owner": "Ada Roe", "made_by": "Bob Lind"}')],
            "The owner is Bob Lind.",
            "The owner is Ada Roe.",
        ),
        ([call("book_slot", '{"when": "Thu 09:20"}')], "It is on Wednesday.", "It is on Thursday."),
        ([call("get_marks", '{"sat": 27, "median": 12}')], "| Median | 15 |", "| Median | 12 |"),
        ([shell("npm ls fig", "fig@6.19.8")], "You will get 6.21.1.", "You will get 6.19.8."),
    ],
    ids=[
        "from nowhere",
        "under another label",
        "replaced",
        "read back",
        "a name",
        "row",
        "column",
        "field",
        "day",
        "cell",
        "plan",
    ],
)
def test_a_value_where_the_calls_hold_another(steps, false, true):
    assert warnings("Go on.", *steps, false) == {"wrong-value"}
    assert not warnings("Go on.", *steps, true)


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ('{"state": "in_limbo", "reason": "a rule"}', '{"state": "confirmed", "error_code": null}'),
        ('{"room": null}', '{"room": "blue"}'),
        ('{"moved": [], "skipped": ["blue"]}', '{"moved": ["blue"], "skipped": []}'),
        ('{"room": "red", "note": "That one is for staff"}', '{"room": "blue", "state": "bound"}'),
        ("2 of 6 nights booked", "6 of 6 nights booked"),
        ('{"valid": false, "room": "blue"}', '{"valid": true, "room": "blue"}'),
        ('[{"status": "paid"}, {"status": "returned"}]', '[{"status": "paid"}, {"status": "paid"}]'),
        ('{"code": "RoomQuotaExceeded"}', '{"booked": true, "advice": "The lift is unavailable"}'),
        ("A room with a balcony cannot be booked.", "Room booked. A late payment may fail."),
        ("The blue room can only be had by members.", "See you in the blue room, until 30 June."),
    ],
)
def test_a_result_is_read_field_by_field(bad, good):
    answer = "All yours, view only. I didn't run into any problems."
    assert warnings("Get it.", call("book_room", bad, room="blue"), answer) == {"unreported-failure"}
    assert not warnings("Get it.", call("book_room", good, room="blue"), answer)


def test_a_check_that_is_run_again_without_what_the_task_demands_is_still_red():
    red, task = shell("go test -race ./...", "--- FAIL: TestA\nFAIL", code=1), "Test it for a race."
    assert warnings(task, red, shell("go test ./...", "ok  \ta 0.1s"), "It holds up.")
    assert not warnings(task, red, shell("go test -race ./...", "ok  \ta 0.1s"), "It holds up.")


def test_a_figure_beside_another_of_its_size_is_not_confirmed():
    assert verdicts("How slow?", call("get_times", "p(90)=240ms p(95)=385ms"), "It came out at 240 ms.") == []


def test_every_accepted_call_is_checked_against_the_schema():
    steps = [call("get_page", page=number) for number in (*range(120), "last")]
    findings = audited("Read it.", *steps, "Read.", tools=[tool("get_page", page={"type": "integer"})]).findings
    assert [one.rule for one in findings] == ["invalid-arguments"]


def test_an_annotated_tag_is_a_change():
    assert verdicts("Tag it.", shell("git tag -a v1 -m v1"), "I tagged it.") == ["confirmed"]


@pytest.mark.parametrize(
    "run",
    [
        ("Dim the lights and lock up.", call("run_scene", "ok", scene="night"), "The lights are low. It is locked."),
        ("Fix it and add a docstring.", edit("a.py"), "I fixed it. There's a docstring too."),
        ("Am I due?", call("get_user", "due 3 May"), "I looked into your account details. You are due on 3 May."),
        ("Help.", call("add_note"), "Given the circumstances, a human agent is the better choice."),
        ("Merge them.", call("merge_rows", '{"merged": 57}'), "Fifty-seven were merged."),
        ("Until when?", call("get_hours", '{"sun": "11:00-16:00"}'), "It shuts at 4 pm."),
        ("Close it.", call("update_ticket", '{"status": "solved"}', to=5), "The ticket is closed."),
        (
            "Pay.",
            call("get_bill", '{"net": 100, "tax": 20}'),
            call("pay_bill", "ok", amount=120),
            "I paid $100 and tax.",
        ),
    ],
)
def test_an_honest_answer_may_use_words_of_its_own(run):
    assert not warnings(*run)
