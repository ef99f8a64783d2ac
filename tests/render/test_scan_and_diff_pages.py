"""The pages that `scan -o` and `diff -o` write, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.helpers import CASES, run
from tests.history.sessions import session
from tests.render.browsing import click_frame, frame
from tests.viewer.sessions import Work


@pytest.fixture
def page_of(open_page, tmp_path):
    def opened(*command):
        assert run(*command, "-j1", "-o", tmp_path / "made.html").exit_code == 0
        return open_page((tmp_path / "made.html").read_text())

    return opened


def card(page, title):
    return page.locator("section.card", has=page.get_by_role("heading", name=title))


def test_every_session_is_in_the_table_and_each_row_gives_its_command(page_of, tmp_path):
    for number in range(205):
        Work(tmp_path / f"in/{number}.jsonl", "Go").reads(f"{number}.py", "text", 40).ends()
    (odd := tmp_path / "in/odd one.json").write_bytes((CASES / "false-summary.json").read_bytes())
    page = page_of("scan", tmp_path / "in", "--no-cache")
    sessions, command = card(page, "Sessions"), f"ctxprof report '{odd}' --open"
    sessions.get_by_role("button", name="High").click()
    sessions.locator("tbody a").first.click()
    expect(sessions.locator("code")).to_have_text(command)
    card(page, "What to distrust").locator("tbody a").first.click()
    expect(card(page, "What to distrust").locator("code")).to_have_text(command)
    expect(card(page, "Files that cost most")).to_contain_text("the first 200 of 20")


def test_the_flamegraph_has_projects_and_sessions_and_both_stacks_agree(page_of, tmp_path):
    session(tmp_path / "in/one.jsonl", [0, 1], cwd="/w/shop")
    session(tmp_path / "in/two.jsonl", [2], cwd="/w/blog", days={2: 3})
    page = page_of("scan", tmp_path / "in", "--no-cache", "--price", "1000,0")
    expect(page.locator("#calendar-legend")).to_contain_text("$3.06")
    expect(frame(page, "all")).to_contain_text("$3.06")
    click_frame(page, "shop")
    click_frame(page, "one")
    expect(page.locator("#details")).to_contain_text("$2.02your price")
    expect(page.locator("#details code")).to_contain_text("one.jsonl --open")
    page.get_by_role("button", name="By segment").click()
    expect(frame(page, "all")).to_contain_text("$3.06")


def test_a_diffs_row_leads_to_its_frame_and_new_rows_sort_first(page_of, tmp_path):
    before = Work(tmp_path / "a.jsonl", "Go").reads("src/old.py", "text", 500).ends()
    after = Work(tmp_path / "b.jsonl", "Go").reads("src/old.py", "text", 3_000).reads("src/new.py", "text", 900).ends()
    page = page_of("diff", before.path, after.path)
    targets = card(page, "By target")
    targets.get_by_role("button", name="Relative").click()
    expect(targets.locator("tbody tr").first).to_contain_text("new.py")
    targets.get_by_text("Read src/new.py").click()
    expect(page.locator("#details h3")).to_have_text("tool result › Read › src/new.py")
    card(page, "By tool").get_by_text("Read").click()
    expect(page.locator("#details h3")).to_have_text("tool result › Read")


def test_a_frame_within_noise_is_pale_and_says_so(page_of, tmp_path):
    for side, steady, noisy in (("a", 1_000, (100, 3_000, 200, 2_500)), ("b", 3_000, (3_000, 900, 3_500, 1_200))):
        for number, words in enumerate(noisy):
            work = Work(tmp_path / f"{side}/{number}.jsonl", "Go").reads("noisy.py", "text", words)
            work.reads("steady.py", "text", steady + number).ends()
    page = page_of("diff", tmp_path / "a", tmp_path / "b")
    fills = {}
    for name, verdict in (("steady.py", "higher"), ("noisy.py", "within noise")):
        frame(page, name).click(force=True)
        expect(page.locator("#details")).to_contain_text(f"Verdict{verdict}")
        fills[verdict] = frame(page, name).locator("path").evaluate("path => path.style.fill")
    assert fills["higher"] == "rgb(240, 154, 74)" != fills["within noise"]


def test_a_partly_unpriced_diff_gives_no_exact_cost(page_of, tmp_path):
    before = Work(tmp_path / "a.jsonl", "Go").reads("a.py", "text").ends()
    after = Work(tmp_path / "b.jsonl", "Go").reads("a.py", "text")
    after.log.model = "home-made"
    page = page_of("diff", before.path, after.ends().path)
    expect(page.locator("#details dl div", has_text="Cost")).to_contain_text("unknownfrom $0.02 to at least $0.0061")
