"""`ctxprof diff`: two sessions, or two folders of runs."""

from typing import TYPE_CHECKING

import click

from ctxprof.cli.options import analysis_options, anonymize_option, jobs_option, top_option

if TYPE_CHECKING:
    from ctxprof.compare import Comparison
    from ctxprof.model.options import Options


@click.command("diff", short_help="Compare two sessions, or two folders of runs.")
@click.argument("before")
@click.argument("after")
@top_option
@click.option("--json", "form", flag_value=".json", help="Print JSON.")
@click.option("--markdown", "form", flag_value=".md", help="Print Markdown.")
@click.option("-o", "--output", metavar="FILE", help="Write a differential flamegraph (.html), or .md or .json.")
@anonymize_option
@jobs_option
@analysis_options
def command(
    before: str,
    after: str,
    options: "Options",
    top: int,
    form: str | None,
    output: str | None,
    anonymize: bool,
    jobs: int | None,
) -> None:
    """Show what changed from BEFORE to AFTER. For folders of runs, say which changes are within noise."""
    from ctxprof.cli.output import suffix_of, write_output
    from ctxprof.compare import compare, read_sides

    suffix = output and suffix_of(output, (".html", ".md", ".json"))
    comparison = compare(*read_sides(before, after, options, jobs=jobs), with_verdicts=suffix == ".html")
    inputs = [*comparison.before.files, *comparison.after.files, *options.tools]
    if anonymize:
        from ctxprof.render.diff.anonymous import anonymized

        comparison = anonymized(comparison)
    if output and suffix:
        write_output(output, _render(comparison, suffix, options, top), inputs)
    if form:
        click.echo(_render(comparison, form, options, top), nl=False)
    else:
        from ctxprof.render.diff.terminal import print_diff

        print_diff(comparison, top=top)


def _render(comparison: "Comparison", suffix: str, options: "Options", top: int) -> bytes:
    if suffix == ".html":
        from ctxprof.render.diff.page import diff_data
        from ctxprof.render.html.bundle import bundle

        return bundle(diff_data(comparison, options)).encode()
    if suffix == ".md":
        from ctxprof.render.diff.content import overview
        from ctxprof.render.markdown import overview_document

        return overview_document(overview(comparison, top))
    from ctxprof.render.diff.document import diff_dict
    from ctxprof.render.document import dumps

    return dumps(diff_dict(comparison))
