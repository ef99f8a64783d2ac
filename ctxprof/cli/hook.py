import json
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from ctxprof.errors import CtxprofError

Function = TypeVar("Function", bound=Callable[..., Any])
_HOOK_OPTIONS = (
    click.option("--max-cost", metavar="USD", help="Say so, once, when a session has cost more."),
    click.option("--max-peak", metavar="TOKENS", help="Say so, once, when its window has been larger: 150k."),
    click.option("--send-back", is_flag=True, help="Have the agent correct a contradicted claim, once."),
)


def hook_options(command: Function) -> Function:
    for option in reversed(_HOOK_OPTIONS):
        command = option(command)
    return command


class _NeverBlocking(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:  # its exit code, 2, would send the agent back to work
            _tell(error.format_message())
            ctx.exit()


@click.command("hook", cls=_NeverBlocking, short_help="When the agent stops, warn of a false claim or a budget passed.")
@hook_options
def command(send_back: bool, **budgets: str | None) -> None:
    """Tell the user, and not the model, of a contradicted claim or a budget passed. Otherwise print nothing.

    It reads the JSON of Claude Code's or Codex's Stop event, or of Gemini CLI's AfterAgent, on standard input, and
    always exits with 0. `ctxprof install AGENT` sets it up. Budgets can also stand in ctxprof.toml.
    """
    from ctxprof.config import load_limits, load_options

    try:
        options, limits = load_options({}), load_limits(budgets)[0]
    except (CtxprofError, OSError) as error:
        _tell(str(error))
        return
    try:
        from ctxprof.live.hook import respond

        if output := respond(json.load(sys.stdin.buffer), options, limits, send_back=send_back):
            click.echo(json.dumps(output))
    except Exception:
        if sys.flags.dev_mode:
            raise


def _tell(mistake: str) -> None:
    """A hook that is set up wrongly must not pass for one with nothing to report."""
    from ctxprof.privacy import excerpt

    click.echo(json.dumps({"systemMessage": f"ctxprof hook checked nothing: {excerpt(mistake, 300)}"}))
