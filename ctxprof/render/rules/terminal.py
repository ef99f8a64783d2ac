"""The screens of `ctxprof rules`."""

import textwrap
from typing import Any

from rich.text import Text

from ctxprof.model.rule import Rule
from ctxprof.render.rules.book import TITLES, Chapter
from ctxprof.render.terminal.console import make_console
from ctxprof.render.terminal.lines import heading, print_prose


def print_index(chapters: list[Chapter]) -> None:
    console = make_console()
    column = 4 + max(len(rule.name) for chapter in chapters for rule in chapter.rules)
    for title, rules in chapters:
        heading(console, title)
        for rule in rules:
            summary = ("\n" + " " * column).join(textwrap.wrap(rule.summary, max(console.width - column, 20)))
            console.print(Text.assemble((f"  {rule.name}".ljust(column), "cyan"), summary), soft_wrap=True)
        console.line()
    print_prose(console, "`ctxprof rules NAME` explains one.", "dim")


def print_rule(rule: Rule[Any, Any]) -> None:
    console = make_console()
    heading(console, rule.name, TITLES[rule.group])
    for paragraph in filter(None, (rule.summary, rule.details, f"What to do: {rule.fix}")):
        console.line()
        print_prose(console, paragraph)
