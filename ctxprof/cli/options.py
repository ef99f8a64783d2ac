"""The options that commands share."""

import functools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from ctxprof.cli.completion import rule_names

if TYPE_CHECKING:
    from ctxprof.profiles import Profile

Command = Callable[..., Any]
exact_option = click.option(
    "--exact", is_flag=True, default=None, help="Count with the real tokenizer (the `exact` extra)."
)
jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Processes to use [every core]."
)
no_cache_option = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache of summaries.")
anonymize_option = click.option("--anonymize", is_flag=True, help="Replace paths, commands and other private names.")
top_option = click.option("--top", default=5, metavar="N", help="Rows in each table [5].")
_ANALYSIS_OPTIONS = (
    exact_option,
    click.option("--tools", multiple=True, metavar="FILE", help="Tool definitions that the transcript omits."),
    click.option("--tool-result-cap", metavar="N", help="Tokens above which a result is bloat [4000]."),
    click.option("--schema-cap", metavar="N", help="Tokens allowed for one tool definition [1000]."),
    click.option("--tool-def-budget", metavar="N", help="Tokens allowed for all definitions [10000]."),
    click.option("--window", metavar="N", help="The model's window size in tokens."),
    click.option(
        "--price",
        "prices",
        multiple=True,
        metavar="[MODEL=]IN,OUT[,READ,WRITE]",
        help="Dollars per million tokens: input, output, cache read, cache write.",
    ),
    click.option(
        "--select",
        multiple=True,
        metavar="RULE",
        shell_complete=rule_names,
        help="Of the rules of their kind, run only these.",
    ),
    click.option("--ignore", multiple=True, metavar="RULE", shell_complete=rule_names, help="Leave out these rules."),
)
_NAMES = ("exact", "tools", "tool_result_cap", "schema_cap", "tool_def_budget", "window", "prices", "select", "ignore")


def analysis_options(command: Command) -> Command:
    """Add the shared options to a command, which receives them as one `options: Options`."""

    @functools.wraps(command)
    def with_options(**arguments: Any) -> Any:
        from ctxprof.config import load_options

        flags = {name: arguments.pop(name) for name in _NAMES}
        given = {name: value for name, value in flags.items() if value not in (None, ())}
        return command(options=load_options(given), **arguments)

    for option in reversed(_ANALYSIS_OPTIONS):
        with_options = option(with_options)
    return with_options


def load_profile(path: str | None, options: Any) -> "Profile":
    """The profile of PATH: a file, `-`, a session id or its prefix, or nothing for this directory's newest session."""
    from ctxprof.pipeline import profile
    from ctxprof.readers.discovery.lookup import locate

    return profile(locate(path), options)


def roots_of(folders: Sequence[str]) -> list[str]:
    """Those given, or else the coding agents' own."""
    from ctxprof.errors import CtxprofError
    from ctxprof.readers.discovery.lookup import default_folders
    from ctxprof.readers.files.database import file_of

    for folder in folders:
        if not os.path.exists(file_of(folder)):  # noqa: PTH110  (Path's own raises on a name that is too long)
            raise CtxprofError(f"{folder}: no such file or folder")
    if roots := list(folders) or [str(folder) for folder in default_folders()]:
        return roots
    raise CtxprofError("no coding agent has a session folder on this machine; name a FOLDER")


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[int], object]]:
    with click.progressbar(length=total, label="Reading", file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield bar.update
