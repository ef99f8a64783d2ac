"""Measures the report's size and speed in Chromium, beside a page that holds one bare plotly icicle of 200 nodes.

Every time is a median, and runs to the next painted frame.
"""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright
from plotly.offline import get_plotlyjs

import ctxprof
from benchmarks.inputs import busy_session
from benchmarks.processes import Result
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.html import report_page
from ctxprof.render.report.request import Report
from ctxprof.sampling.stacks import STACKS

MOST_BYTES = 7_000_000
MOST_RATIO = 2
REDRAWS = 9

WATCH_FIRST_CHART = """
window.painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
window.firstChart = new Promise((done) => {
  const observer = new MutationObserver(() => {
    if (!document.querySelector(".slice")) return;
    observer.disconnect();
    done(painted());
  });
  observer.observe(document, { childList: true, subtree: true });
});
"""
BARE_PAGE = """<!doctype html><meta charset="utf-8"><div id="chart"></div><script>PLOTLY</script><script>
function draw(seed) {
  const ids = Array.from({ length: 200 }, (_, index) => `frame ${seed}.${index}`);
  const parents = ids.map((_, index) => (index ? ids[(index - 1) >> 2] : ""));
  const values = ids.map((_, index) => (index < 50 ? 0 : 1 + ((index * (seed + 7)) % 13)));
  const icicle = { type: "icicle", ids, labels: ids, parents, values, tiling: { orientation: "v" } };
  return Plotly.react("chart", [icicle], { height: 400 }, { displayModeBar: false });
}
draw(0);
</script>"""
TIME_BARE_REDRAW = "async (seed) => { const start = await painted(); await draw(seed); return await painted() - start }"
TIME_VIEW_CHANGE = """async (fragment) => {
  const start = await painted();
  const drawn = new Promise((done) => addEventListener("hashchange", done, { once: true }));
  location.hash = fragment;
  await drawn;
  return await painted() - start;
}"""
# The frames in the rows of segments and tools that have others under them, the widest first.
ZOOMABLE = """() => [...document.querySelectorAll("#flame .slice")].map((slice) => slice.__data__)
  .filter((node) => node.depth && node.children).sort((a, b) => b.value - a.value).map((node) => node.data.id)"""


def measure(session: Path, scratch: Path, repeats: int) -> Iterator[Result]:
    bare = bare_page(scratch)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for transcript in [session, *(busy_session(scratch / f"{turns}.jsonl", turns) for turns in (50, 500, 5_000))]:
            yield from _measure_one(browser, transcript, bare, repeats)


def _measure_one(browser: Browser, transcript: Path, bare: Path, repeats: int) -> Iterator[Result]:
    profile = ctxprof.profile(transcript)
    name = f"page, {profile.totals.requests:,} turns"
    report = bare.with_name("report.html")
    size = report.write_bytes(report_page(Report(profile, Disclosure(profile.session))).encode())
    yield Result(f"{name}: size", f"{size / 1e6:.2f} MB", size <= MOST_BYTES)

    times: defaultdict[str, list[float]] = defaultdict(list)
    last = len(profile.session.threads[0].turns)
    for _ in range(repeats):
        with _open(browser, bare) as page:
            times["bare first"].append(page.evaluate("firstChart"))
            times["bare redraw"] += [page.evaluate(TIME_BARE_REDRAW, seed + 1) for seed in range(REDRAWS)]
        with _open(browser, report) as page:
            times["first chart"].append(page.evaluate("firstChart"))
            zooms = [f"zoom={frame}&frame={frame}" for frame in page.evaluate(ZOOMABLE)[:REDRAWS]]
            times["zoom"] += [page.evaluate(TIME_VIEW_CHANGE, fragment) for fragment in zooms]
            steps = dict.fromkeys(f"view=turn&turn={last - step * last // REDRAWS}" for step in range(REDRAWS))
            times["turn"] += [page.evaluate(TIME_VIEW_CHANGE, fragment) for fragment in steps]
            ranges = [f"by={by}&weight=cost&turns={first}-{last}" for first in (1, last // 2) for by in STACKS]
            times["stack and range"] += [page.evaluate(TIME_VIEW_CHANGE, fragment) for fragment in ranges]
    for ours in ("first chart", "turn", "zoom", "stack and range"):
        theirs = "bare first" if ours == "first chart" else "bare redraw"
        ratio = median(times[ours]) / median(times[theirs])
        detail = f"{median(times[ours]):.0f} ms, {ratio:.2f}x the bare {median(times[theirs]):.0f} ms"
        yield Result(f"{name}: {ours}", detail, ratio <= MOST_RATIO)


def bare_page(scratch: Path) -> Path:
    bare = scratch / "bare.html"
    bare.write_text(BARE_PAGE.replace("PLOTLY", get_plotlyjs()), encoding="utf-8")
    return bare


def new_page(browser: Browser) -> Page:
    """Each page has a browser context of its own, so no load gains from the one before."""
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.add_init_script(WATCH_FIRST_CHART)
    return page


def _open(browser: Browser, file: Path) -> Page:
    page = new_page(browser)
    page.goto(file.as_uri())
    return page
