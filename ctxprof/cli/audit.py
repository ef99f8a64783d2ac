from typing import TYPE_CHECKING

import click

from ctxprof.cli.options import analysis_options, load_profile

if TYPE_CHECKING:
    from ctxprof.model.options import Options

_DEFAULT_BUDGET, _LEAST_BUDGET = 2_000, 300


@click.command("audit", short_help="Four questions, claims and subagent runs in full.")
@click.argument("path", required=False)
@click.option("--all", "everything", is_flag=True, help="Show low findings and every claim too.")
@click.option("--json", "as_json", is_flag=True, help="Print the audit as JSON, with every finding and claim.")
@click.option("--text", is_flag=True, help="Put quotations and the descriptions of subagents in the JSON.")
@click.option("--digest", is_flag=True, help="Print a Markdown account of the run, for a person or a model to review.")
@click.option(
    "--budget",
    type=click.IntRange(min=_LEAST_BUDGET),
    metavar="N",
    help=f"Tokens that the digest may take [{_DEFAULT_BUDGET}].",
)
@analysis_options
def command(
    path: str | None, everything: bool, as_json: bool, text: bool, digest: bool, budget: int | None, options: "Options"
) -> None:
    """Say what to go and read before you trust a run: wrong tools, wrong parameters, too few calls, mishandled
    responses, the claims in its answers, and its subagents.

    PATH is a file, `-`, or a session id or its prefix. Left out, it is this directory's newest session.
    """
    if as_json and digest:
        raise click.UsageError("choose --json or --digest")
    if text and not as_json:
        raise click.UsageError("--text goes with --json")
    if budget and not digest:
        raise click.UsageError("--budget goes with --digest")
    profile = load_profile(path, options)
    if as_json:
        from ctxprof.render.audit.document import audit_dict
        from ctxprof.render.document import dumps

        click.echo(dumps(audit_dict(profile, text=text)), nl=False)
    elif digest:
        from ctxprof.render.audit.digest import write_digest

        click.echo(write_digest(profile, budget or _DEFAULT_BUDGET, low=everything).encode(), nl=False)
    else:
        from ctxprof.render.audit.terminal import print_audit

        print_audit(profile, everything=everything)
