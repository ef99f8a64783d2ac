import sys

import click

from ctxprof.cli.completion import agent_names
from ctxprof.cli.hook import hook_options
from ctxprof.errors import CtxprofError

_COLOURS = {"+": "green", "-": "red"}


@click.command("install", short_help="Set up the status line, the hook and the skill in an agent.")
@click.argument("name", metavar="AGENT", shell_complete=agent_names)
@hook_options
@click.option("--undo", is_flag=True, help="Take them out again.")
@click.option("-y", "--yes", is_flag=True, help="Write without asking.")
@click.option("--dry-run", is_flag=True, help="Only show the changes.")
def command(name: str, send_back: bool, undo: bool, yes: bool, dry_run: bool, **budgets: str | None) -> None:
    """Show the changes to your own settings of AGENT, and make them if you agree.

    \b
    claude-code                           status line, hook and skill
    codex, gemini-cli                     hook and skill
    copilot-cli, opencode, pi, qwen-code  skill
    """
    from ctxprof.agents import runnable_agent
    from ctxprof.config import load_limits
    from ctxprof.live.install import apply, plan
    from ctxprof.render.edits import diff_lines

    agent = runnable_agent(name)
    assert agent.setup
    load_limits(budgets)  # a slip is caught now, and not in each session
    flags = [word for key, value in sorted(budgets.items()) if value for word in (f"--{key.replace('_', '-')}", value)]
    flags += ["--send-back"] * send_back
    if flags and not agent.setup.hooks_file:
        raise CtxprofError(f"{flags[0]} is for the hook, which does not run in {agent.title}")
    if not (edits := plan(agent.setup, flags, undo=undo)):
        click.echo(f"Nothing to change: ctxprof is {'not' if undo else 'already'} set up in {agent.title}.")
        return
    for edit in edits:
        for line in diff_lines(*edit):
            click.secho(line, fg=_COLOURS.get(line[0]))
    if dry_run or not (yes or _agrees()):
        click.echo("Nothing was written.")
        return
    apply(edits)
    done = f"Set up. {agent.setup.next_step}To take it out: ctxprof install {agent.name} --undo"
    click.echo("Taken out." if undo else done)


def _agrees() -> bool:
    click.echo("\nMake these changes? [y/N] ", nl=False)
    if not (answer := sys.stdin.readline()):
        click.echo()
        raise CtxprofError("no answer, so nothing was written; pass --yes to write without asking")
    return answer.strip().lower() in ("y", "yes")
