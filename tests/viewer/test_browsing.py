"""The viewer, in a browser."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.helpers import CASES, tool_use
from tests.render.browsing import click_frame, frame, new_context, view
from tests.render.sessions import MARKUP
from tests.viewer.sessions import Work, history


@pytest.fixture
def browse(browser, viewer, tmp_path):
    """Opens the viewer of `tmp_path`. The test fails on a request to anywhere else, an exception or a dialog."""
    context = new_context(browser)
    faults = []

    def opened():
        process, page = viewer(tmp_path, "--no-open"), context.new_page()
        page.on("request", lambda one: one.url.startswith((process.address, "data:")) or faults.append(one.url))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(process.address)
        page.process = process
        return page

    opened.faults = faults
    yield opened
    context.close()
    assert faults == []


def titles(page):
    return page.locator("#main-table tbody a")


def back(page):
    page.evaluate("history.back()")


def test_from_the_history_to_a_text_and_back(browse, tmp_path):
    history(tmp_path)
    page = browse()
    expect(titles(page)).to_have_text(["Mend the cart", "Speed up the feed"])
    page.get_by_label("Search sessions").fill("SHOP mend")
    expect(titles(page)).to_have_text(["Mend the cart"])
    titles(page).click()
    expect(page.locator("h1")).to_have_text("Mend the cart")
    frame(page, "cart.py").click(force=True)
    expect(page.locator("#details pre")).to_contain_text("class Cart")
    back(page)
    expect(page.locator("#details pre")).to_have_count(0)
    back(page)
    expect(page.get_by_label("Search sessions")).to_have_value("SHOP mend")
    expect(titles(page)).to_have_text(["Mend the cart"])


def test_a_frame_a_file_and_a_finding_lead_to_their_place(browse, tmp_path):
    history(tmp_path)
    (tmp_path / "gave-up.jsonl").write_bytes((CASES / "subagent-gave-up.jsonl").read_bytes())
    page = browse()
    click_frame(page, "blog")
    frame(page, "Speed up the feed").click(force=True)
    expect(page.locator("h1")).to_have_text("Speed up the feed")
    page.get_by_text("All sessions").click()
    page.get_by_role("link", name="/work/shop/tax.py").click()
    expect(page.locator("#details pre")).to_contain_text("RATE")
    back(page)
    page.locator("section", has_text="What to distrust").locator("tbody a").first.click()
    expect(page.locator("#details .entry").first).to_be_visible()


def test_search_finds_words_in_texts(browse, tmp_path):
    history(tmp_path)
    page = browse()
    titles(page).first.click()
    page.get_by_label("Search frames").fill("class cart")
    expect(page.locator("#matches")).to_contain_text("1 match")


def test_spend_by_day_this_week_and_a_period(browse, tmp_path):
    history(tmp_path)
    page = browse()
    # 2,000, 11,040 and 13,080 input tokens at $3 a million and 15 output tokens at $15; then 2,000, 4,040 and 10.
    expect(page.locator(".figure", has_text="Last 7 days")).to_contain_text("$0.08$0.02 in the 7 before")
    page.locator("#splits").get_by_text("Project").click()
    expect(page.locator("#calendar-legend li")).to_have_text(["shop$0.08", "blog$0.02"])
    page.locator("#calendar-overlay a").first.click()
    expect(titles(page)).to_have_text(["Speed up the feed"])
    page.get_by_role("link", name="7 days").click()
    expect(titles(page)).to_have_text(["Mend the cart"])
    page.get_by_role("button", name="By segment").click()
    expect(frame(page, "cart.py")).to_be_visible()


def test_two_sessions_are_compared_the_older_first(browse, tmp_path):
    history(tmp_path)
    page = browse()
    for title in ("Mend the cart", "Speed up the feed"):
        page.get_by_label(f"Compare {title}").check()
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.locator("#subtitle")).to_have_text("Speed up the feed → Mend the cart")
    expect(frame(page, "cart.py")).to_contain_text("+")


def test_a_growing_session_keeps_its_view_and_a_deleted_one_says_so(browse, tmp_path):
    work = Work(tmp_path / "s.jsonl", "Go on").reads("src/a.py", "one").reads("lib/b.py", "two")
    work.reads("lib/c.py", "three", 5_000).ends()
    page = browse()
    titles(page).click()
    click_frame(page, "lib/")
    frame(page, "c.py").click(force=True)
    expect(page.locator("#details pre")).to_contain_text("three")
    before = view(page)
    work.reads("src/d.py", "four").ends()  # src/ gets a frame, and those after it new numbers
    expect(page.locator("#turn-count")).to_have_text("of 6")
    expect(page.locator("#breadcrumb [aria-current]")).to_have_text("lib/")
    expect(page.locator("#details pre")).to_contain_text("three")
    assert view(page)["zoom"] != before["zoom"]
    work.path.unlink()
    expect(page.locator("#viewer-status")).to_contain_text("has been deleted")
    page.process.kill()
    expect(page.locator("#viewer-status")).to_contain_text("has stopped")


def test_a_new_session_comes_into_the_history(browse, tmp_path):
    history(tmp_path)
    page = browse()
    Work(tmp_path / "new.jsonl", "Just begun").ends()
    expect(titles(page).first).to_have_text("Just begun")


def test_markup_stays_text_on_every_page(browse, tmp_path):
    hostile = "<IMG src=x onerror=alert(1)></SCRIPT><SCRIPT>alert(2)</SCRIPT>"
    for name in ("a", "b"):
        work = Work(tmp_path / f"{name}<b>.jsonl", hostile, "/w/<img src=x onerror=alert(3)>")
        work.log.model = MARKUP
        work.log.reply(work.size, tool_use("call", MARKUP))
        work.log.result("call", "none")
        work.reads(f"{name}<img src=x>.py", MARKUP).ends()
    page = browse()
    expect(titles(page)).to_have_text([hostile, hostile])
    page.locator("#calendar-overlay a").hover()
    expect(page.locator("#tooltip")).to_contain_text(MARKUP)
    expect(page.locator("main img, #tooltip img")).to_have_count(0)
    page.get_by_role("link", name="a<img src=x>.py").click()
    expect(page.locator("#details pre")).to_contain_text(MARKUP)
    expect(page.locator("h1")).to_have_text(hostile)
    expect(page.locator("img")).to_have_count(0)


def test_a_browser_is_refused_without_the_token_or_under_another_host(browse, tmp_path):
    history(tmp_path)
    page = browse()
    # A browser itself takes every name under .localhost for the loopback address.
    for address in (f"http://{urlsplit(page.url).netloc}/", page.url.replace("127.0.0.1", "other.localhost")):
        page.goto(address)
        expect(page.locator("body")).to_contain_text("Refused")
    page.close()
    browse.faults.clear()
