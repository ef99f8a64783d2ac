import click


@click.command(
    "record",
    short_help="Run a Python program, and record its model calls.",
    context_settings={"allow_interspersed_args": False},
)
@click.option("-o", "--output", required=True, metavar="FILE", help="The trace to add the run to, or a folder.")
@click.option("--scenario", metavar="NAME", help="What `ctxprof scan --group-by scenario` calls this run.")
@click.option("--no-mask", is_flag=True, help="Keep credentials that are in messages, so that those can be replayed.")
@click.argument("program", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- python ARGS...")
def command(output: str, scenario: str | None, no_mask: bool, program: tuple[str, ...]) -> None:
    """Run a Python program, and record its calls to the Anthropic, OpenAI and Gemini APIs, or compatible ones.

    Headers and keys are never stored. The exit code is the program's own.
    """
    from ctxprof.tracing.launch.outside import launch

    launch(output, program, scenario=scenario, mask=not no_mask)
