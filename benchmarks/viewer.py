"""Measures `ctxprof ui` with a warm cache, beside the commands whose work it does and a bare plotly page."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, PIPE, Popen

import psutil
from playwright.sync_api import Browser, sync_playwright

from benchmarks.page import bare_page, new_page
from benchmarks.processes import CTXPROF, Environment, Result, run

_COST = 4  # its column
_SESSIONS = "fetch('sessions.json').then((one) => one.json()).then(({ table }) => table.rows)"


def measure(history: Path, env: Environment, scratch: Path, repeats: int) -> Iterator[Result]:
    """All times are CPU time, of ctxprof and of the browser together. The session is the costliest."""
    times: defaultdict[str, list[float]] = defaultdict(list)
    session = json.loads(run([*CTXPROF, "scan", history, "--json"], env))["sessions"][0]["file"]
    bare = bare_page(scratch)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(repeats):
            with new_page(browser) as page, _spent(times["bare"]):
                page.goto(bare.as_uri())
                page.evaluate("firstChart")
            with _spent(times["scan"]):
                run([*CTXPROF, "scan", history], env)
            with _spent(times["report"]):
                run([*CTXPROF, "report", session, "-o", scratch / "report.html"], env)
            _use_viewer(browser, history, env, times)
    bare_time, scan, report, chart, opening = (
        median(times[name]) for name in ("bare", "scan", "report", "chart", "session")
    )
    detail = f"{chart:.2f} s from the command; a warm scan takes {scan:.2f} s, and the bare page {bare_time:.2f} s"
    yield Result("viewer: first chart", detail, chart <= 2 * scan + bare_time)
    yield Result(
        "viewer: a session", f"{opening:.2f} s; its report takes {report:.2f} s", opening <= report + bare_time
    )


def _use_viewer(browser: Browser, history: Path, env: Environment, times: dict[str, list[float]]) -> None:
    command = [*CTXPROF, "ui", str(history), "--no-open"]
    with ExitStack() as stack, new_page(browser) as page:
        with _spent(times["chart"]):
            viewer = stack.enter_context(Popen(command, env=env, stdout=PIPE, stderr=DEVNULL, text=True))
            stack.callback(viewer.terminate)
            address = viewer.stdout.readline().strip()
            page.goto(address)
            page.evaluate("firstChart")
        rows = page.evaluate(_SESSIONS)
        link = max(rows, key=lambda row: row["cells"][_COST]["value"] or 0)["link"]["href"]
        with _spent(times["session"]):
            page.goto(address + link)
            page.evaluate("firstChart")


@contextmanager
def _spent(times: list[float]) -> Iterator[None]:
    """The CPU time of all that this process started, whether it has ended or not."""

    def so_far() -> float:
        own, seconds = psutil.Process(), 0.0
        for child in own.children(recursive=True):
            with suppress(psutil.Error):
                seconds += sum(child.cpu_times()[:4])
        return seconds + sum(own.cpu_times()[2:4])

    start = so_far()
    yield
    times.append(so_far() - start)
