from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctxprof.cli.options import exact_option
from ctxprof.errors import CtxprofError

if TYPE_CHECKING:
    from ctxprof.model.startup import Startup


@click.command(
    "startup",
    short_help="What an agent sends before you have typed a word.",
    context_settings={"allow_interspersed_args": False},
)
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
@click.option("--all", "everything", is_flag=True, help="List every part and tool, not just the largest.")
@click.option("-o", "--output", metavar="FILE.html", help="Also write a flamegraph.")
@click.option("--max-tokens", metavar="TOKENS", help="Exit with 1 if the request is larger: 30000 or 30k.")
@click.option("--baseline", metavar="FILE", help="Exit with 1 if your parts have outgrown this baseline.")
@click.option("--max-growth", metavar="RATIO", help="Growth allowed over the baseline [10%].")
@click.option("--save-baseline", metavar="FILE", help="Write the parts' sizes to FILE, to be committed.")
@click.option("--requests", type=click.IntRange(1, 10**6), default=50, metavar="N", help="Of a session to price [50].")
@click.option("--no-save", is_flag=True, help="Do not keep the measurement for this project's profiles.")
@click.option("--agent", metavar="NAME", help="Which agent a wrapper of another name starts.")
@click.option("--timeout", type=click.FloatRange(0.1, 3600), default=90, metavar="SECONDS", help="For each run [90].")
@exact_option
@click.argument("program", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- AGENT [ARGS...]")
def command(
    program: tuple[str, ...],
    as_json: bool,
    everything: bool,
    output: str | None,
    max_tokens: str | None,
    baseline: str | None,
    max_growth: str | None,
    save_baseline: str | None,
    requests: int,
    no_save: bool,
    agent: str | None,
    timeout: float,
    exact: bool | None,
) -> None:
    """Start AGENT with your set-up against a local stub, itemise its first request, and stop it.

    AGENT is claude, codex, gemini, opencode, qwen, copilot or pi, with the options that you give it and no prompt.
    No key is needed and no model is called. The agent's own hooks and MCP servers do run.
    """
    from ctxprof.cli.output import suffix_of, write_output
    from ctxprof.config import load_limits, load_options, parse_setting
    from ctxprof.readers import measurements
    from ctxprof.render.startup.content import Findings
    from ctxprof.startup import limits
    from ctxprof.startup.itemise import itemise
    from ctxprof.startup.prices import session_rate
    from ctxprof.startup.probe import capture

    if baseline and save_baseline:
        raise click.UsageError("--save-baseline does not judge growth; run it apart from --baseline")
    if max_growth and not baseline:
        raise click.UsageError("--max-growth goes with --baseline")
    if output:
        suffix_of(output, [".html"])
    options, growth = load_options({"exact": exact}), load_limits({"max_growth": max_growth})[0].max_growth
    limit = None if max_tokens is None else parse_setting("max_peak", max_tokens, "--max-tokens")
    before = measurements.load(Path(baseline)) if baseline else None

    startup = itemise(capture(program, agent, timeout), exact=options.exact)
    checks = [] if limit is None else [limits.size_check(startup, limit)]
    checks += limits.growth_checks(startup, before, growth) if before else []
    kept = bool(startup.agent) and not no_save and _keep(startup)
    findings = Findings(startup, requests, session_rate(startup, requests, options), checks, kept)
    if save_baseline:
        write_output(save_baseline, measurements.encode(startup), [])
    if output:
        from ctxprof.render.startup.page import startup_page

        write_output(output, startup_page(findings).encode(), filter(None, [baseline, save_baseline]))
    if as_json:
        from ctxprof.render.document import dumps
        from ctxprof.render.startup.document import startup_dict

        click.echo(dumps(startup_dict(findings)), nl=False)
    else:
        from ctxprof.render.startup.terminal import print_startup

        print_startup(findings, everything=everything)
    click.get_current_context().exit(findings.exit_code)


def _keep(startup: "Startup") -> bool:
    from ctxprof.files import write_atomically
    from ctxprof.privacy import excerpt
    from ctxprof.readers import measurements

    file = measurements.kept_file(startup.agent, str(Path.cwd()))
    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        write_atomically(file, measurements.encode(startup), mode=0o600)
    except (OSError, CtxprofError) as error:
        click.echo(f"ctxprof: the measurement was not kept: {excerpt(str(error), 300)}", err=True)
        return False
    return True
