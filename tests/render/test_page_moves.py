"""Searching, stepping and zooming, in a browser."""

import pytest
from playwright.sync_api import expect

import ctxprof
from ctxprof import units
from tests.helpers import CASES, ClaudeLog, tool_use
from tests.render.browsing import click_frame, frame, labels, view
from tests.render.sessions import report_page, write_long, write_prompts, write_session

LONG_PATH = "/".join(f"a_rather_long_folder_name_{n}" for n in range(9)) + "/the_file.py"


def test_search_finds_a_name_however_it_is_printed(open_page, tmp_path):
    steps = [("Read", {"file_path": f"/app/{path}"}, "word " * 900) for path in (LONG_PATH, "src/a.go", "src/b.go")]
    page = open_page(report_page(ctxprof.profile(write_session(tmp_path / "s.jsonl", steps))))
    matches, box = page.locator("#matches"), page.locator("#search")
    for stack in ("By file", "By segment"):
        page.get_by_role("button", name=stack).click()
        for query in (LONG_PATH, "the_file.py", units.shortened(LONG_PATH, 40), "Read src/a.go", "tool_result"):
            box.fill("no such thing")
            expect(matches).to_have_text("No match")
            box.fill(query)
            expect(matches).to_contain_text("%")

    box.fill(".go")
    expect(matches).to_contain_text("4 matches")  # two calls and their results
    box.press("Shift+Enter")
    expect(matches).to_contain_text("4 of 4 matches")
    box.press("Escape")
    expect(box).not_to_be_focused()
    page.locator("#breadcrumb button").first.click()
    click_frame(page, "unlogged")
    expect(matches).to_contain_text("all outside this zoom")


@pytest.fixture
def falls(tmp_path):
    """Twelve large reads. In turn 14 the window is far smaller, and the file does not say why."""
    log, window = ClaudeLog(), 9_000
    log.user("Read them all.")
    for number in range(15):
        window -= 20_000 * (number == 13)
        log.reply(window, tool_use(f"c{number}", file_path=f"/app/file_{number:02}.py"), stop="tool_use")
        log.result(f"c{number}", f"value{number} " * 1_500)
        window += 3_050
    return ctxprof.profile(log.save(tmp_path / "falls.jsonl"))


def test_a_fall_has_one_mark_and_the_turn_says_what_left(open_page, falls):
    page = open_page(report_page(falls), "#view=turn&turn=13")
    page.locator("#marks .mark:has(.compaction)").hover()
    expect(page.locator("#tooltip p")).to_have_count(1)
    expect(page.locator("#tooltip")).to_contain_text("45.6k → 28.6k")

    frame(page, "turn 13").hover(force=True)
    expect(page.locator("#tooltip")).to_contain_text("turn 13")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#tooltip")).to_be_hidden()
    expect(page.locator("#left h3")).to_contain_text("inferred")
    expect(page.locator("#left")).to_contain_text("Read file_0")
    expect(page.locator("#came")).to_contain_text("Read file_12.py")
    expect(page.locator("#cache")).to_contain_text("uncached")


def test_a_zoom_that_a_compaction_removes_is_plainly_reset_and_comes_back(open_page):
    profile = ctxprof.profile(CASES / "reread-after-compaction.jsonl")
    [compaction] = profile.session.threads[0].compactions
    page = open_page(report_page(profile), f"#view=turn&turn={compaction.turn}")
    click_frame(page, "tool result")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#breadcrumb > *")).to_have_text(
        [f"turn {compaction.turn + 1}", "tool result is not in this view"]
    )
    expect(page.locator("#left h3")).to_contain_text("as logged")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#breadcrumb [aria-current]")).to_have_text("tool result")


def test_escape_leaves_one_fold_at_a_time(open_page, tmp_path):
    page = open_page(report_page(ctxprof.profile(write_long(tmp_path, 1_400))), "#view=turn&turn=1400&order=prompt")
    click_frame(page, "prompt 1")
    names = []
    for _ in range(2):
        names.append(next(label for label in labels(page)[1:] if " smaller" in label).rpartition(" ")[0])
        click_frame(page, names[-1])
    page.keyboard.press("Escape")
    expect(page.locator("#breadcrumb [aria-current]")).to_have_text(names[0])


def test_the_turn_box_the_thread_list_and_the_theme(open_page):
    profile = ctxprof.profile(CASES / "delegation.jsonl")
    last = len(profile.session.threads[1].turns)
    page = open_page(report_page(profile), "#view=all&zoom=s2_17")
    assert labels(page)[0].startswith("whole session")

    page.locator("#thread").focus()
    page.locator("#thread").select_option("1")
    expect(page.locator("#turn")).to_have_value(str(last))
    page.keyboard.press("ArrowLeft")
    expect(frame(page, f"turn {last - 1} of t2")).to_be_visible()
    for typed, turn in (("999", last), ("999", last), ("1.7", 2), ("", 2)):
        page.locator("#turn").press("ControlOrMeta+a")
        page.keyboard.press("Delete")
        page.keyboard.type(typed)
        page.locator("#turn").press("Enter")
        expect(page.locator("#turn")).to_have_value(str(turn))
    assert view(page)["thread"] == "2"

    page.locator("#theme").click()
    chosen = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    expect(page.locator("body")).to_have_css("background-color", chosen)


def test_on_a_phone_a_tapped_block_is_named_beside_the_chart(open_page, tmp_path):
    page = open_page(report_page(ctxprof.profile(write_prompts(tmp_path))), "#view=turn&order=prompt", width=390)
    assert not any(label.startswith(("turn…", "prompt…")) for label in labels(page))
    frame(page, "big.py").click(force=True)
    name = page.locator("#breadcrumb span")
    expect(name).to_have_text("Read src/big.py")
    assert page.locator("#flame").bounding_box()["y"] - name.bounding_box()["y"] < 80
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
