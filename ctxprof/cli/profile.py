from typing import TYPE_CHECKING

import click

from ctxprof.cli.options import analysis_options, load_profile
from ctxprof.errors import CtxprofError

if TYPE_CHECKING:
    from ctxprof.model.options import Options


@click.command("profile", short_help="Where the tokens, money and time went (the default).")
@click.argument("path", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
@click.option("--only", metavar="PARTS", help="With --json, just these parts: totals,prompts,recommendations.")
@click.option("--text", is_flag=True, help="With --json, fill the fields that quote the transcript.")
@click.option("--prompt", type=click.IntRange(min=1), metavar="N", help="Show what one prompt cost, and why.")
@click.option("--turn", type=click.IntRange(min=1), metavar="N", help="Show the window of one turn.")
@click.option("--thread", metavar="ID", help="The thread of --turn: its id, or t2 for the second [the main one].")
@analysis_options
def command(
    path: str | None,
    as_json: bool,
    only: str | None,
    text: bool,
    prompt: int | None,
    turn: int | None,
    thread: str | None,
    options: "Options",
) -> None:
    """Show where a session's tokens, money and time went, what to cut and what to distrust.

    PATH is a file, `-`, or a session id or its prefix. Left out, it is this directory's newest session.
    """
    if thread and not turn:
        raise click.UsageError("--thread goes with --turn")
    if (only or text) and not as_json:
        raise click.UsageError(f"{'--only' if only else '--text'} goes with --json")
    if prompt and (turn or as_json):
        raise click.UsageError("--prompt goes with neither --turn nor --json, which lists every prompt")
    profile = load_profile(path, options)
    chosen = None
    if turn:
        from ctxprof.model.lookup import find_turn

        chosen = find_turn(profile.session, thread, turn)
    if as_json:
        from ctxprof.render.document import dumps
        from ctxprof.render.profile.document import as_dict

        click.echo(dumps(as_dict(profile, chosen, only=only.split(",") if only else (), text=text)), nl=False)
    elif prompt:
        from ctxprof.render.profile.prompts import print_prompt

        if prompt > len(profile.prompts):
            raise CtxprofError(f"no prompt {prompt}; this session has prompts 1 to {len(profile.prompts)}")
        print_prompt(profile, profile.prompts[prompt - 1])
    elif chosen:
        from ctxprof.render.profile.turn import print_turn

        print_turn(profile, *chosen)
    else:
        from ctxprof.render.profile.overview import print_overview

        print_overview(profile)
