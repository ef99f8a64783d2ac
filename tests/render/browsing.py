"""What a reader does on the page."""

from urllib.parse import parse_qsl

from playwright.sync_api import expect

PATIENCE = 60_000  # milliseconds; plotly loads slowly on a busy machine
# A gesture changes the address at once, but the page is redrawn in a later task. This marks the time between.
_MARK_THE_WAIT = """{
  let drawn = location.hash;
  const mark = () => document.documentElement.toggleAttribute("data-behind", location.hash !== drawn);
  addEventListener("popstate", mark);
  addEventListener("hashchange", () => {
    drawn = location.hash;
    mark();
  });
}"""
_REDRAWN = "html:not([data-behind])"


def new_context(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(PATIENCE)
    context.add_init_script(_MARK_THE_WAIT)
    expect.set_options(timeout=PATIENCE)
    return context


def frame(page, name):
    return page.locator(f"{_REDRAWN} #flame .slice", has_text=name).first


def click_frame(page, name):
    """Zoom into a frame."""
    frame(page, name).click(force=True)  # the chart's container takes the click
    expect(page.locator("#breadcrumb [aria-current]")).to_contain_text(name)


def labels(page):
    """Each frame's name and figure, the top one first."""
    expect(page.locator(_REDRAWN)).to_be_attached()
    texts = page.locator("#flame text.slicetext").evaluate_all("all => all.map(one => one.textContent)")
    return [" ".join(text.split()) for text in texts]


def view(page):
    return dict(parse_qsl(page.evaluate("location.hash.slice(1)")))
