"""Prompts, parts of a session, and the frames behind a figure, in a browser."""

import pytest
from playwright.sync_api import expect

import ctxprof
from ctxprof import units
from ctxprof.model.options import Price
from ctxprof.model.session import Allowance
from tests.helpers import CASES, ClaudeLog, tool_use
from tests.render.browsing import click_frame, frame, labels, view
from tests.render.sessions import PROMPT_WORDS, WINDOWS, report_page, write_prompts


@pytest.fixture
def prompts(tmp_path):
    return ctxprof.profile(write_prompts(tmp_path))


def place_of_turn(page, turn, count):
    box = page.locator("#timeline-overlay").bounding_box()
    return box["x"] + box["width"] * (turn - 0.5) / count, box["y"] + 40


def test_the_first_view_names_the_consumers_and_the_dearest_prompts(open_page, prompts):
    html = report_page(prompts)
    assert PROMPT_WORDS not in html
    page = open_page(html)
    for words in ("What the money went on", "gh api", "Bash ×2", "src/big.py", "Dearest prompts", "#2 "):
        expect(page.locator("#rankings").get_by_text(words).first).to_be_in_viewport()
    expect(page.locator(".figures")).to_contain_text("Waste is ")
    bands = [f"#{one.number} · {units.usd(one.totals.cost_usd)}" for one in prompts.prompts]
    expect(page.locator("#prompt-strip span")).to_have_text(bands)

    consumer = page.locator("#rankings li", has_text="gh api")
    figure = consumer.locator("b").inner_text()
    consumer.click()
    expect(frame(page, "gh api")).to_contain_text(figure)


def test_the_command_sets_the_first_view_and_a_prompt_shows_both_costs(open_page, prompts):
    page = open_page(report_page(prompts, text=True, by="prompt", weight="usd"))
    first = prompts.prompts[0]
    both = [units.usd(first.totals.cost_usd), units.usd(first.later_usd)]
    click_frame(page, "prompt 1")
    expect(frame(page, "prompt 1")).to_contain_text(f"{both[0]} while answered · {both[1]} later")
    expect(page.locator("#details dl").first.locator("dd")).to_contain_text(both)
    expect(page.locator("#details h3")).to_contain_text(PROMPT_WORDS)

    page.get_by_role("button", name="By file").click()
    click_frame(page, "src/")
    assert [label.split()[0] for label in labels(page)[1:3]] == ["big.py", "small.py"]

    page.locator("#measures").get_by_text("Time").click()
    page.keyboard.press("Escape")
    expect(frame(page, "whole session")).to_contain_text("11s")  # 7 replies and 4 tools take a second each
    page.get_by_label("Waiting for you").check()
    expect(frame(page, "waiting for you")).to_be_visible()


def test_a_prompt_or_a_range_narrows_the_flamegraph(open_page, prompts):
    for number, turn in enumerate(prompts.session.threads[0].turns):
        turn.allowances = (Allowance(300, 10 + 2 * number),)
    page = open_page(report_page(prompts))
    page.locator("#prompt-strip").get_by_text("#2").click()
    expect(frame(page, "prompt 2")).to_contain_text(units.tokens(sum(WINDOWS[3:6])))
    expect(page.locator("#details")).to_contain_text("6% of the 5-hour limit")
    expect(page.locator("#veils i")).to_have_count(2)

    page.mouse.move(*place_of_turn(page, 5, len(WINDOWS)))
    page.mouse.down()
    page.mouse.move(*place_of_turn(page, 2, len(WINDOWS)), steps=3)
    page.mouse.up()
    expect(frame(page, "turns 2–5")).to_contain_text(units.tokens(sum(WINDOWS[1:5])))
    page.locator("#measures").get_by_text("Cost").click()
    expect(page.locator("#caption")).to_contain_text("shared out")

    table = page.locator("#tables section", has_text="A prompt costs twice")
    table.get_by_role("button", name="5-hour limit").click()
    expect(table.locator("tbody tr").last).to_contain_text("prompt 3")
    table.locator("tbody tr").last.click()
    expect(frame(page, "prompt 3")).to_contain_text(units.usd(prompts.prompts[2].totals.cost_usd))


def test_advice_on_the_cache_leads_to_the_largest_rebuild(open_page, tmp_path):
    log, before = ClaudeLog(), 0
    for minute, size in ((0, 30_000), (10, 31_000), (11, 90_000), (30, 91_000), (31, 92_000)):
        read = before if minute in (11, 31) else 0
        usage = {"cache_read_input_tokens": read, "cache_creation_input_tokens": size - read - 3}
        log.user("word " * (size - before if before else 5), timestamp=f"2026-05-01T10:{minute:02}:00Z")
        log.reply(3, usage=usage, timestamp=f"2026-05-01T10:{minute:02}:05Z")
        before = size
    page = open_page(report_page(ctxprof.profile(log.save(tmp_path / "pauses.jsonl"))))
    page.locator("#advice h4 a", has_text="pause").first.click()
    expect(page.locator("#pick li")).to_contain_text(["turn 4: Cache rebuild", "turn 2: Cache rebuild"])
    expect(page.locator("#cache")).to_contain_text("expired")
    assert view(page)["turn"] == "4"


def test_a_row_leads_to_its_own_figures_across_threads(open_page):
    profile = ctxprof.profile(CASES / "delegation.jsonl")
    shared = next(one for one in profile.consumers if len({part.thread for part in one.parts}) > 1)
    page = open_page(report_page(profile))
    row = page.locator("#tables section", has_text="Top consumers").locator("tbody tr")
    row = row.nth(profile.consumers.index(shared))
    figures = [row.locator(f"[data-column={name}]").inner_text() for name in ("Size", "Carried", "Cost")]
    row.click()
    expect(page.locator("#details dd")).to_contain_text(figures)


def test_a_consumer_that_was_never_sent_has_a_frame_by_its_cost(open_page, tmp_path):
    log = ClaudeLog()
    log.user("Write it.")
    log.reply(9_000, tool_use("last", "Write", file_path="/app/new.py", content="x = 1\n" * 500), output=2_000)
    page = open_page(report_page(ctxprof.profile(log.save(tmp_path / "unsent.jsonl"))))
    page.locator("tbody tr", has_text="new.py").click()
    expect(frame(page, "Write")).to_contain_text("$0.03")  # 2,000 tokens at $15 a million


def test_details_hedge_and_name_the_price_as_the_headline_does(open_page, tmp_path):
    alone = tmp_path / "alone.jsonl"
    alone.write_bytes((CASES / "delegation.jsonl").read_bytes())
    page = open_page(report_page(ctxprof.profile(alone, ctxprof.Options(prices={"*": Price(1, 2)}))))
    for part in ("#headline", "#details"):
        expect(page.locator(part)).to_contain_text("at least $")
        expect(page.locator(part)).to_contain_text("your price")
    assert "list price" not in page.locator("main").inner_text()


def test_evidence_is_marked_in_a_long_output(open_page, tmp_path):
    log = ClaudeLog()
    log.user("Run the tests.")
    log.reply(9_000, tool_use("run", "Bash", command="pytest"), stop="tool_use")
    log.result("run", "".join(f"collecting module {n}\n" for n in range(6_000)) + "=== 2 failed, 5 passed in 1.2s ===")
    log.reply(40_000, "All tests pass.")
    page = open_page(report_page(ctxprof.profile(log.save(tmp_path / "long.jsonl")), text=True))
    page.locator("#audit blockquote a", has_text="2 failed").first.click()
    expect(page.locator("#details mark")).to_contain_text("2 failed")
    expect(page.locator("#details mark")).to_be_in_viewport()


def test_an_anonymous_page_keeps_the_figures_of_a_title(open_page, prompts):
    page = open_page(report_page(prompts, anonymize=True))
    expect(page.locator("#advice h4").first).to_have_text(prompts.advice.recommendations[0].headline)
    for private in ("big.py", "gh api", "May", "src/"):
        assert private not in page.locator("#data").text_content()
