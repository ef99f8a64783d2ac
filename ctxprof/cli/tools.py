import click

from ctxprof.cli.options import exact_option


@click.command("tools", short_help="Weigh tool lists before any run.")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--model", metavar="NAME", help="The model that the tools are sent to [claude-sonnet-5].")
@exact_option
@click.option("--max-tool-defs", metavar="TOKENS", help="Exit with 1 if all definitions are larger: 10000 or 10k.")
@click.option("--max-per-tool", type=click.IntRange(min=0), metavar="N", help="Exit with 1 if one is larger.")
@click.option("--all", "everything", is_flag=True, help="List every tool, not just the largest.")
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
def command(
    files: tuple[str, ...],
    model: str | None,
    exact: bool | None,
    max_tool_defs: str | None,
    max_per_tool: int | None,
    everything: bool,
    as_json: bool,
) -> None:
    """Show what tool definitions add to every request, by server and tool, and why they are big.

    FILE is an MCP tools/list reply, a request body, or an array of definitions; `-` is standard input.
    """
    from ctxprof.config import load_limits, load_options
    from ctxprof.readers.formats.tool_lists import read_tool_list
    from ctxprof.toolweight import find_breaches, weigh

    options = load_options({"exact": exact})
    max_total = load_limits({"max_tool_defs": max_tool_defs})[0].max_tool_defs
    weights = weigh([read_tool_list(file) for file in dict.fromkeys(files)], model, exact=options.exact)
    breaches = find_breaches(weights, max_total=max_total, max_per_tool=max_per_tool)
    if as_json:
        from ctxprof.render.document import dumps
        from ctxprof.render.tools.document import weights_dict

        click.echo(dumps(weights_dict(weights, breaches)), nl=False)
    else:
        from ctxprof.render.tools.terminal import print_weights

        print_weights(weights, breaches, gated=(max_total, max_per_tool) != (None, None), everything=everything)
    click.get_current_context().exit(1 if breaches else 0)
