"""The `ctxprof_run` fixture. pytest imports this for every project, so all else is imported only when it is used."""

import os
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ctxprof.tracing.budget import BudgetedRun

_OUTCOME = pytest.StashKey[str]()


def pytest_addoption(parser: pytest.Parser) -> None:
    help = "keep the traces that the ctxprof_run fixture records in FOLDER, for `ctxprof scan` and `ctxprof diff`"
    parser.getgroup("ctxprof").addoption("--ctxprof-traces", metavar="FOLDER", type=Path, help=help)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.when == "call":
        # An expected failure is still a run that failed.
        item.stash[_OUTCOME] = "failed" if report.skipped and hasattr(report, "wasxfail") else report.outcome
    return report


@pytest.fixture
def ctxprof_run(request: pytest.FixtureRequest) -> Iterator["BudgetedRun"]:
    """A Recorder for this test, with `assert_budget(...)`. The trace gets the test's outcome."""
    from ctxprof.tracing.budget import BudgetedRun

    kept = request.config.getoption("ctxprof_traces")
    folder = request.config.invocation_params.dir / kept if kept else request.getfixturevalue("tmp_path")
    run = BudgetedRun(folder, scenario=_scenario(request.node))
    with run:
        yield run
        run.stop(passed={"passed": True, "failed": False}.get(request.node.stash.get(_OUTCOME, "")))


def _scenario(test: pytest.Function) -> str:
    """The test's `scenario` parameter, or else its name without parameters, so that repeats share a scenario."""
    call = getattr(test, "callspec", None)
    if not call or "scenario" not in call.params:
        return test.originalname
    scenario = call.params["scenario"]
    name = scenario.get("name") if isinstance(scenario, dict) else getattr(scenario, "name", scenario)
    if isinstance(name, str | int | float | os.PathLike):
        return str(name)
    # Printed whole, it would put its prompts in every report.
    return f"{test.originalname}-{zlib.crc32(ascii(scenario).encode()):08x}"
