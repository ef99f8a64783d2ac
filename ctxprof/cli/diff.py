"""`ctxprof diff`: two sessions, or two folders of runs."""

from typing import TYPE_CHECKING

import click

from ctxprof.cli.options import analysis_options, jobs_option, top_option

if TYPE_CHECKING:
    from ctxprof.compare import Comparison
    from ctxprof.model.options import Options


@click.command("diff", short_help="Compare two sessions, or two folders of runs.")
@click.argument("before")
@click.argument("after")
@top_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("-o", "--output", metavar="FILE", help="Write a page with a differential flamegraph (.html), or .json.")
@jobs_option
@analysis_options
def command(
    before: str, after: str, options: "Options", top: int, as_json: bool, output: str | None, jobs: int | None
) -> None:
    """Show what changed from BEFORE to AFTER. For folders of runs, say which changes are within noise."""
    from ctxprof.cli.output import suffix_of, write_output
    from ctxprof.compare import compare, read_sides

    suffix = output and suffix_of(output, (".html", ".json"))
    comparison = compare(*read_sides(before, after, options, jobs=jobs))
    if output and suffix:
        inputs = [*comparison.before.files, *comparison.after.files, *options.tools]
        write_output(output, _render(comparison, suffix), inputs)
    if as_json:
        click.echo(_render(comparison, ".json"), nl=False)
    else:
        from ctxprof.render.diff.terminal import print_diff

        print_diff(comparison, top=top)


def _render(comparison: "Comparison", suffix: str) -> bytes:
    if suffix == ".html":
        from ctxprof.render.diff.content import overview
        from ctxprof.render.html import diff_page

        return diff_page(overview(comparison), *comparison.stacks).encode()
    from ctxprof.render.diff.document import diff_dict
    from ctxprof.render.document import dumps

    return dumps(diff_dict(comparison))
