import click


@click.command("statusline", short_help="One line for Claude Code's status bar.")
@click.option("--after", metavar="COMMAND", help="Your own status line, to be printed first.")
def command(after: str | None) -> None:
    """Print what the next request costs, what fills the window, and when compacting would pay back.

    It reads Claude Code's status JSON on standard input. `ctxprof install claude-code` sets it up.
    """
    from ctxprof.live.statusline import print_status

    print_status(after)
