import os
import shutil

import pytest

PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}


@pytest.fixture(scope="module")
def playwright():
    """It keeps an event loop running while it is open, which would break the async tests of other modules."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request, playwright):
    path = next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"the browser tests need `{request.param}` on PATH")
    channel = "moz-firefox" if request.param == "firefox" else None  # the stock program, by WebDriver BiDi
    launched = getattr(playwright, request.param).launch(executable_path=path, channel=channel)
    yield launched
    launched.close()


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens a page's HTML. The test fails if the page then makes a request, logs anything or opens a dialog."""
    from tests.render.browsing import new_context

    context = new_context(browser)
    file = tmp_path / "report.html"
    faults = []

    def opened(html, fragment="", width=1280):
        file.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or faults.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(file.as_uri() + fragment)
        return page

    opened.faults = faults
    yield opened
    context.close()
    assert faults == []
