"""The commands and snippets that the docs show, and their links."""

import re
import shlex
import shutil

import pytest

from tests.helpers import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def fenced(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for folder in ("examples", "fixtures"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)


@every_page
def test_commands_run_and_print_what_is_shown(page, checkout):
    for block in fenced(page, "console"):
        for command, shown in re.findall(r"^\$ ctxprof\b(.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            done = run(*shlex.split(command, comments=True))
            assert done.exit_code in (0, 1), (command, done.stderr)
            printed = [line.rstrip() for line in done.output.splitlines()]
            assert [
                line for line in shown.splitlines() if line.strip() not in ("", "...") and line not in printed
            ] == []


@every_page
def test_snippets_run(page, checkout):
    names = {}
    for snippet in fenced(page, "python"):
        exec(snippet, names)


@every_page
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-").lower() for one in headings], file


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
