"""One session's page, in a browser."""

import json
import re
import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect

import ctxprof
from ctxprof import units
from tests.helpers import CASES, ClaudeLog, run
from tests.render.browsing import click_frame, frame, labels, view
from tests.render.sessions import BODY, MARKUP, SECRET, report_page, write_hostile, write_long


def page_of(path, **settings):
    return report_page(ctxprof.profile(CASES / path), **settings)


def reported_sizes(name):
    """The prompt sizes in a case's file, counted plainly."""
    messages = [json.loads(line)["message"] for line in (CASES / name).read_text().splitlines()]
    usages = {message["id"]: message["usage"] for message in messages if "usage" in message}
    return [sum(count for key, count in usage.items() if key.endswith("input_tokens")) for usage in usages.values()]


SIX_READS = "same-read-six-times.jsonl"


def test_the_charts_and_the_headline_draw(open_page):
    page = open_page(page_of(SIX_READS))
    assert labels(page)[0] == f"whole session {units.tokens(sum(reported_sizes(SIX_READS)))}"
    assert page.locator("#timeline-plot .scatterlayer .trace").count() >= 4
    headline = page.locator("#headline")
    for words in ("API list price", "Peak window", "redundant", "over budget", "unlogged", "Top recommendation"):
        expect(headline).to_contain_text(words)
    expect(page.locator("#audit .summary", has_text="No evidence")).to_have_count(1)
    assert page.locator(".modebar-btn").count() == 0

    click_frame(page, "unlogged")
    expect(page.locator("#details")).to_contain_text("Billed by the API, but not in the file")


def test_a_click_and_the_arrow_keys_choose_a_turn(open_page):
    sizes = reported_sizes(SIX_READS)
    page = open_page(page_of(SIX_READS))
    timeline = page.locator("#timeline-overlay")
    timeline.click(position={"x": timeline.bounding_box()["width"] * 4.5 / len(sizes), "y": 50})
    expect(frame(page, "turn 5")).to_contain_text(units.tokens(sizes[4]))
    page.keyboard.press("ArrowRight")
    expect(frame(page, "turn 6")).to_contain_text(units.tokens(sizes[5]))
    page.keyboard.press("Shift+ArrowLeft")
    expect(frame(page, "turn 1")).to_contain_text(units.tokens(sizes[0]))
    page.go_back()  # a run of arrow keys is one step
    expect(frame(page, "turn 5")).to_be_visible()
    page.get_by_role("button", name="As sent").click()
    expect(frame(page, "prefix")).to_be_visible()


def test_zoom_back_and_a_pasted_link(open_page):
    html = page_of(SIX_READS)
    page = open_page(html)
    crumbs = page.locator("#breadcrumb button")
    click_frame(page, "tool result")
    expect(crumbs).to_have_text(["whole session", "tool result"])
    click_frame(page, "config.py")
    expect(crumbs).to_have_text(["whole session", "tool result", "Read", "config.py"])
    expect(page.locator("#details")).to_contain_text("tokens in 6 blocks")
    link, drawn = page.url, labels(page)
    page.go_back()
    expect(crumbs).to_have_count(2)
    page.keyboard.press("Escape")
    expect(crumbs).to_have_count(1)

    assert labels(open_page(html, "#" + link.partition("#")[2])) == drawn


def test_a_link_that_names_nothing_still_shows_the_session(open_page):
    fragment = "#view=turn&thread=length&turn=9999&zoom=f0_9_x&frame=__proto__&by=constructor"
    fragment += "&weight=x&pick=length&prompt=0&turns=9-t&quote=99"
    assert labels(open_page(page_of(SIX_READS), fragment))[0].startswith("turn 13 ")


def test_waste_is_a_band_as_wide_as_its_share_and_says_why(open_page):
    profile = ctxprof.profile(CASES / SIX_READS)
    page = open_page(report_page(profile))
    band = page.locator(".waste-band").first.bounding_box()["width"]
    assert band / page.locator("#flame").bounding_box()["width"] == pytest.approx(profile.totals.waste_ratio, abs=0.002)

    item = profile.waste[0]
    page = open_page(report_page(profile), f"#frame={item.block.ref}")
    details = page.locator("#details")
    for words in ("duplicate (redundant)", item.reason, f"line {item.block.at.line}", "to the end", "API list price"):
        expect(details).to_contain_text(words)
    details.get_by_text("Go to the other block").click()
    assert view(page)["frame"] == item.other.ref


def test_the_show_command_prints_the_selected_block_from_another_folder(open_page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tools = Path("my tools.json")
    tools.write_text('[{"name": "a", "description": "b", "input_schema": {"type": "object"}}]')
    profile = ctxprof.profile(write_hostile(tmp_path).name, ctxprof.Options(tools=(str(tools),)))
    page = open_page(report_page(profile), f"#frame={profile.waste[0].block.ref}")
    monkeypatch.chdir(tmp_path.parent)
    _, *arguments = shlex.split(page.locator("#details code").inner_text())
    assert "line 399 of the ledger" in run(*arguments).stdout


def test_search_gives_the_share_of_its_matches(open_page):
    profile = ctxprof.profile(CASES / SIX_READS)
    carried = sum(one.carried for one in profile.consumers if one.block.target.endswith("config.py"))
    page = open_page(report_page(profile))
    page.keyboard.press("/")
    page.keyboard.type("CONFIG.py")
    share = units.percent(carried / profile.totals.input_tokens)
    expect(page.locator("#matches")).to_have_text(f"2 matches: {units.tokens(carried)}, {share}")
    assert page.locator(".match-band").count() > 0
    page.keyboard.press("Enter")
    expect(page.locator("#details h3")).to_contain_text("config.py")
    page.keyboard.type("x")
    expect(page.locator("#matches")).to_have_text("No match")


def test_the_table_sorts_and_a_row_goes_to_its_frame(open_page):
    page = open_page(page_of(SIX_READS))
    table = page.locator("section", has_text="Top consumers")
    table.get_by_role("button", name="Waste").click()
    expect(table.locator("tbody tr").first).to_contain_text("config.py")
    table.locator("tbody tr").first.click()
    expect(page.locator("#details h3")).to_contain_text("config.py")
    expect(frame(page, "Read")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(frame(page, "whole session")).to_be_visible()


def test_findings_and_claims_go_to_their_turn_and_frame(open_page):
    profile = ctxprof.profile(CASES / "false-summary.json")
    page = open_page(report_page(profile))
    finding = next(one for one in profile.audit.findings if one.question)
    claim = next(one for one in profile.audit.claims if one.verdict == "contradicted")
    for item, badge in ((finding, finding.severity), (claim, "contradicted")):
        page.locator(f"#audit .entry:has(.{badge}) h4 a").first.click()
        assert (view(page)["turn"], view(page)["frame"]) == (str(item.turn + 1), item.block.ref)
        expect(page.locator("#reply [aria-pressed=true]")).to_be_visible()
        expect(page.locator(f"#details .{badge}").first).to_be_in_viewport()
    expect(page.locator("#notes")).to_contain_text(profile.audit.findings[0].text)


def test_a_recommendation_goes_to_its_frame(open_page):
    profile = ctxprof.profile(CASES / SIX_READS)
    page = open_page(report_page(profile))
    page.locator("#advice h4 a").first.click()
    expect(page.locator(".selection")).to_be_in_viewport()
    blocks = profile.advice.recommendations[0].blocks
    assert view(page)["frame"] == blocks[0].ref
    expect(page.locator("#pick")).to_contain_text(f"Behind it: {units.plural(len(blocks), 'block')}")
    expect(page.locator("#pick li").first).to_contain_text(blocks[0].target)


def test_a_subagent_is_a_frame_with_a_timeline_of_its_own(open_page):
    profile = ctxprof.profile(CASES / "delegation.jsonl")
    turns = profile.session.threads[1].turns
    page = open_page(report_page(profile))
    page.get_by_role("button", name="By prompt").click()
    expect(frame(page, "t2")).to_contain_text(units.tokens(sum(turn.input_tokens for turn in turns)))
    page.get_by_role("button", name="Cost", exact=True).first.click()
    expect(frame(page, "whole session")).to_contain_text(units.usd(profile.totals.cost_usd))
    click_frame(page, "t2")
    expect(page.locator("#turn-count")).to_have_text(f"of {len(turns)}")
    page.locator("#thread").select_option("0")
    expect(page.locator("#turn-count")).to_have_text(f"of {len(profile.session.threads[0].turns)}")


@pytest.mark.parametrize(
    ("name", "mark"), [("idle-cache-miss.jsonl", "expired"), ("reread-after-compaction.jsonl", "Compaction")]
)
def test_the_timeline_marks_events_and_the_limit(open_page, name, mark):
    profile = ctxprof.profile(CASES / name, ctxprof.Options(window=40_000))
    [event] = profile.session.threads[0].compactions or profile.cache_misses
    page = open_page(report_page(profile))
    expect(page.locator("#timeline-plot")).to_contain_text("limit: 40.0k")
    page.locator("#marks").get_by_label(mark).click()
    expect(frame(page, f"turn {event.turn + 1}")).to_be_visible()
    assert view(page)["turn"] == str(event.turn + 1)


def test_an_unknown_price_is_not_zero(open_page):
    page = open_page(page_of("unknown-model.jsonl"), "#weight=cost")
    expect(page.locator("#measures").get_by_text("Cost")).to_be_disabled()
    assert "$0" not in page.locator("main").inner_text()


def test_a_cost_with_unpriced_turns_is_a_lower_bound(open_page, tmp_path):
    log = ClaudeLog()
    for size, model in ((9_000, "claude-sonnet-4-6"), (9_100, "unlisted-model")):
        log.model = model
        log.user("Go on.")
        log.reply(size)
    page = open_page(page_of(log.save(tmp_path / "mixed.jsonl")))
    for part in ("#headline", "#details"):
        expect(page.locator(part)).to_contain_text("at least $")


def test_thin_frames_fold_and_every_zoom_unfolds_more(open_page, tmp_path):
    page = open_page(page_of(write_long(tmp_path, 3000)), "#view=turn&turn=3000")
    click_frame(page, "tool result")
    click_frame(page, "package_0/")
    folded = 3000
    while folds := [label for label in labels(page)[1:] if " smaller" in label]:
        assert page.locator("#flame .slice").count() <= 220
        name = folds[0].rpartition(" ")[0]
        assert int(name.split()[0].replace(",", "")) < folded
        folded = int(name.split()[0].replace(",", ""))
        click_frame(page, name)
    assert folded < 3000
    page.locator("#flame .slice").last.click(force=True)
    expect(page.locator("#details h3")).to_contain_text("module_")


def test_the_keyboard_walks_and_zooms_the_flamegraph(open_page):
    page = open_page(page_of(SIX_READS))
    page.locator("#flame").focus()
    for key, selected in (("ArrowDown", "unlogged"), ("ArrowRight", "tool result")):
        page.keyboard.press(key)
        expect(page.locator("#details h3")).to_have_text(selected)
    page.keyboard.press("Enter")
    expect(page.locator("#breadcrumb button")).to_have_text(["whole session", "tool result"])


def test_a_segment_keeps_its_colour_in_both_charts_and_themes(open_page):
    page = open_page(page_of(SIX_READS))
    backgrounds = set()
    for _ in range(2):
        fill = frame(page, "tool result").locator("path").evaluate("path => getComputedStyle(path).fill")
        expect(page.locator("#legend .tool_result")).to_have_css("background-color", fill)
        assert fill in page.locator("#timeline-plot .js-fill").evaluate_all("all => all.map(one => one.style.fill)")
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        page.locator("#theme").click()
    assert len(backgrounds) == 2


def test_markup_stays_text_secrets_are_masked_and_it_fits_a_phone(open_page, tmp_path):
    html = page_of(write_hostile(tmp_path), text=True)
    assert SECRET not in html
    page = open_page(html, f"#search={BODY}", width=360)
    page.locator("#search").press("Enter")
    expect(page.locator("#details pre")).to_contain_text(f"{MARKUP}\nkey = [masked]\nline 0")
    expect(page.locator("#tables")).to_contain_text(MARKUP)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.set_viewport_size({"width": 1280, "height": 900})
    expect(frame(page, "<b>bold</b>.py")).to_be_visible()
    assert page.locator("img, #tables b, #flame tspan[style*=bold], h1 i").count() == 0


def test_the_policy_allows_no_request_and_no_other_script(open_page):
    page = open_page(page_of(SIX_READS))
    policy = page.locator("meta[http-equiv=Content-Security-Policy]").get_attribute("content")
    assert policy.startswith("default-src 'none';")
    assert not re.search(r"http|\*", re.sub(r"'sha256-[^']*'", "", policy))
    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = true'}))")
    assert page.evaluate("window.ran") is None
    assert re.search("Content.Security.Policy", open_page.faults.pop())
