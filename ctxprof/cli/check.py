"""`ctxprof check`: the CI gate."""

from typing import TYPE_CHECKING, Any

import click

from ctxprof.cli.options import analysis_options, jobs_option

if TYPE_CHECKING:
    from ctxprof.gate import Outcome
    from ctxprof.model.options import Options

_FORMATS = ("text", "json", "junit", "github", "markdown")
_SUFFIXES = {".json": "json", ".xml": "junit", ".txt": "text", ".md": "markdown"}


@click.command("check", short_help="Fail a CI job when a session is over a limit.")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--max-waste", metavar="RATIO", help="Wasted share of all input tokens: 0.25 or 25%.")
@click.option("--max-redundant", metavar="RATIO", help="The stale and duplicate part of that share alone.")
@click.option("--max-peak", metavar="TOKENS", help="The largest window: 150000 or 150k.")
@click.option("--max-cost", metavar="USD", help="A session's cost at API list prices.")
@click.option("--max-turns", metavar="N", help="Model requests, those of subagents included.")
@click.option("--max-tool-defs", metavar="TOKENS", help="The tool definitions of one request.")
@click.option("--fail-on", type=click.Choice(["high", "medium", "low"]), help="Findings of this severity or above.")
@click.option("--baseline", metavar="FILE", help="Compare input tokens and peak window with this baseline.")
@click.option("--max-growth", metavar="RATIO", help="Growth allowed over the baseline [10%].")
@click.option("--save-baseline", metavar="FILE", help="Write the sessions' sizes to FILE, to be committed.")
@click.option("--format", "form", type=click.Choice(_FORMATS), help="What to print [text].")
@click.option("--json", "as_json", is_flag=True, help="Short for --format json.")
@click.option("-o", "--output", "outputs", multiple=True, metavar="FILE", help="Also write .xml (JUnit), .json or .md.")
@jobs_option
@analysis_options
def command(
    paths: tuple[str, ...],
    options: "Options",
    save_baseline: str | None,
    form: str | None,
    as_json: bool,
    outputs: tuple[str, ...],
    jobs: int | None,
    **limit_flags: Any,
) -> None:
    """Hold each session in PATH, a file or a folder, to limits. Limits can also stand in ctxprof.toml.

    Exits with 0 when all are within every limit, 1 when a limit is exceeded, and 2 when something could not be judged.
    """
    from ctxprof.cli.output import suffix_of, write_output
    from ctxprof.config import load_limits
    from ctxprof.gate import check_paths
    from ctxprof.gate.verdict import EXIT_CODES

    form = form or ("json" if as_json else None)
    if save_baseline and (limit_flags["baseline"] or limit_flags["max_growth"]):
        raise click.UsageError("--save-baseline does not judge growth; run it apart from --baseline and --max-growth")
    forms = {output: _SUFFIXES[suffix_of(output, list(_SUFFIXES))] for output in outputs}
    limits, baseline = load_limits(limit_flags)
    outcome = check_paths(paths, options, limits, baseline=baseline, save_baseline=save_baseline, jobs=jobs)
    for output, its_form in forms.items():
        inputs = [*outcome.files, *options.tools, *filter(None, [baseline, save_baseline])]
        write_output(output, _render(outcome, its_form).encode(), inputs)
    if form == "github":
        _append_step_summary(outcome)
    click.echo(_render(outcome, form or "text"), nl=False)
    click.get_current_context().exit(EXIT_CODES[outcome.status])


def _render(outcome: "Outcome", form: str) -> str:
    if form == "json":
        import json

        from ctxprof.render.check.document import outcome_dict

        return json.dumps(outcome_dict(outcome), indent=2) + "\n"
    if form == "junit":
        from ctxprof.render.check.junit import junit_xml

        return junit_xml(outcome)
    if form == "markdown":
        from ctxprof.render.check.markdown import comment

        return comment(outcome)
    from ctxprof.render.check.github import annotations
    from ctxprof.render.check.text import outcome_text

    return outcome_text(outcome) + (annotations(outcome) if form == "github" else "")


def _append_step_summary(outcome: "Outcome") -> None:
    import os
    from pathlib import Path

    from ctxprof.render.check.markdown import step_summary

    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(step_summary(outcome))
