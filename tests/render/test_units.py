"""A page shows numbers that Python wrote beside those that its scripts write, so the two must agree."""

from random import Random

import pytest

from ctxprof import units
from ctxprof.render.html.bundle import joined_scripts

random = Random(0)
HALFWAY = [*range(250, 200_000, 250), 1_125_000, 1_375_000, 10_250_000]
NUMBERS = [0, 999, 99_949, 99_950, 999_499, 999_500, *HALFWAY, *(int(10 ** random.uniform(2, 10)) for _ in range(500))]


@pytest.mark.parametrize(
    ("script", "python"),
    [
        ("formatTokens(n)", units.tokens),
        ("formatCost(n)", lambda number: units.usd(number / 1e6)),
        ("formatTime(n)", lambda number: units.duration(number / 1e3)),
        ("formatShare(n % 200_001, 200_000)", lambda number: units.percent(number % 200_001 / 200_000)),
    ],
)
def test_the_page_writes_numbers_as_python_does(browser, script, python):
    page = browser.new_page()
    page.add_script_tag(content=joined_scripts("units.js"))
    assert page.evaluate(f"numbers => numbers.map(n => {script})", NUMBERS) == list(map(python, NUMBERS))
