"""The merged and differential pages, in a browser."""

from playwright.sync_api import expect

from ctxprof.model.samples import Frame, Sample, Samples
from ctxprof.render import html
from ctxprof.render.html.bundle import bundle
from ctxprof.render.html.summed_data import Sums, summed_data
from ctxprof.render.layout import Figure, Number, Overview, Table
from tests.render.browsing import click_frame, frame, labels
from tests.render.sessions import MARKUP, SECRET


def read(name, tokens, waste=0, cost=None):
    return Sample((Frame("segment", "tool_result"), Frame("tool", "Read"), Frame("file", name)), tokens, waste, cost)


def user(tokens, *names):
    return Sample((Frame("segment", "user"), *(Frame("tool", name) for name in names)), tokens)


def merged_page(overview, samples):
    return html.merged_page(overview, Samples.merge([Samples(samples).rows()]))


def diff_page(overview, before, after):
    return bundle(summed_data("diff", overview, {"segment": Sums(Samples(after), Samples(before))}))


def test_rows_with_one_path_are_merged_and_tables_link_to_them(open_page):
    frames = [read("a.py", 300, 100, 0.25), read("a.py", 200, 0, 0.5), read("b.py", 100, 0, 1), user(400)]
    rows = [["b.py", Number("unknown", None)], ["a.py", Number("2", 2)]]
    table = Table("Files", ["File", "Sessions"], rows, stacks=[frames[2].stack, frames[0].stack])
    page = open_page(merged_page(Overview("Scan", figures=[Figure("Cost", "$1.75")], tables=[table]), frames))
    assert labels(page) == ["all 1.0k", "tool result 600", "user 400", "Read 600", "a.py 500", "b.py 100"]
    expect(page.locator("#timeline")).to_be_hidden()

    for _ in ("descending", "ascending"):
        page.get_by_role("button", name="Sessions").click()
        expect(page.locator("tbody tr").last).to_contain_text("unknown")
    page.locator("tbody").get_by_text("a.py").click()
    expect(page.locator("#details dd")).to_contain_text(["500", "100", "$0.75"])
    page.get_by_role("button", name="Cost").click()
    expect(frame(page, "all")).to_contain_text("$1.75")


def test_opposite_changes_do_not_hide_each_other(open_page):
    before = [read("grew.py", 100), read("gone.py", 300), read("same.py", 5000)]
    after = [read("grew.py", 400), read("same.py", 5000), user(200, "prompt")]
    page = open_page(diff_page(Overview("Diff"), before, after))
    assert sorted(labels(page)) == sorted(
        ["all +200", "tool result ±0", "user +200", "Read ±0", "prompt +200", "gone.py −300", "grew.py +300"]
    )
    width = frame(page, "tool result").bounding_box()["width"] / frame(page, "all").bounding_box()["width"]
    assert round(width, 2) == 600 / 800
    click_frame(page, "Read")
    expect(page.locator("#details")).to_contain_text("from 5.4k to 5.4k")


def test_equal_sides_say_so(open_page):
    page = open_page(diff_page(Overview("Diff"), [read("a.py", 1)], [read("a.py", 1)]))
    expect(page.locator("#flame")).to_contain_text("Nothing changed.")


def test_the_smallest_of_very_many_rows_are_summed_and_none_is_lost(open_page):
    text = merged_page(Overview("Scan"), [read(f"folder/file-{n}.py", 10) for n in range(50_000)])
    assert len(text.encode()) < 5_500_000
    assert labels(open_page(text))[0] == "all 500k"


def test_every_text_is_masked_and_stays_text(open_page):
    text = f"{MARKUP} {SECRET}"
    overview = Overview(text, text, [Figure(text, text, text)], [text], [Table(text, [text], [[text]], text)])
    made = merged_page(overview, [read(text, 10)])
    assert SECRET not in made
    page = open_page(made)
    expect(page.locator("h1")).to_have_text(f"{MARKUP} [masked]")
    expect(frame(page, MARKUP)).to_be_visible()
