import click

from ctxprof.cli.completion import rule_names


@click.command("rules", short_help="What each rule means and what to do about it.")
@click.argument("name", required=False, shell_complete=rule_names)
@click.option("--markdown", is_flag=True, help="Print every rule in full as Markdown (this makes docs/rules.md).")
def command(name: str | None, markdown: bool) -> None:
    """List the rules for waste, recommendations and the audit, or explain the one called NAME."""
    from ctxprof.render.rules.book import chapters, rules_page

    if markdown:
        if name:
            raise click.UsageError("--markdown takes no NAME")
        click.echo(rules_page().encode(), nl=False)
        return
    from ctxprof.render.rules.terminal import print_index, print_rule
    from ctxprof.rules import named

    if name:
        for rule in named(name):
            print_rule(rule)
    else:
        print_index(chapters())
