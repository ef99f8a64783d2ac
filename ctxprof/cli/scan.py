"""`ctxprof scan`: many sessions, ranked and summed."""

from typing import TYPE_CHECKING

import click

from ctxprof.cli.options import (
    analysis_options,
    anonymize_option,
    jobs_option,
    no_cache_option,
    progress_bar,
    roots_of,
    top_option,
)

if TYPE_CHECKING:
    from ctxprof.history.groups import GroupBy
    from ctxprof.history.merge import Ranking, Scan
    from ctxprof.history.records import Depth
    from ctxprof.model.options import Options

_ROWS_IN_FILES = 50
_ROWS_IN_PAGE = 200
GROUPS = ("project", "repository", "branch", "model", "day", "week", "agent", "scenario")


@click.command("scan", short_help="Rank and sum many sessions.")
@click.argument("folders", nargs=-1, type=click.Path(), metavar="[FOLDER]...")
@click.option("--since", metavar="WHEN", help="The first day, as 2027-01-31; or the last 7d, 2w or 5h.")
@click.option("--until", metavar="WHEN", help="The last day, or so many hours ago.")
@click.option("--project", "projects", multiple=True, metavar="TEXT", help="Part of the project's path; . is here.")
@click.option("--group-by", type=click.Choice(GROUPS), help="Sum by this.")
@click.option("--sort", type=click.Choice(["cost", "waste", "findings"]), default="cost", help="Rank by this [cost].")
@top_option
@click.option("--sample", type=click.IntRange(min=1), metavar="N", help="Pick N runs at random, for a spot check.")
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), metavar="N", help="Pick the same sample again.")
@click.option("--json", "form", flag_value=".json", help="Print JSON.")
@click.option("--csv", "form", flag_value=".csv", help="Print CSV: a row for each session, or each group.")
@click.option("--markdown", "form", flag_value=".md", help="Print Markdown.")
@click.option("-o", "--output", metavar="FILE", help="Write a page with a flamegraph (.html), or .md, .json or .csv.")
@anonymize_option
@no_cache_option
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Read on this Dask cluster (the `cluster` extra).")
@analysis_options
def command(
    folders: tuple[str, ...],
    options: "Options",
    since: str | None,
    until: str | None,
    projects: tuple[str, ...],
    group_by: "GroupBy | None",
    sort: "Ranking",
    top: int,
    sample: int | None,
    seed: int | None,
    form: str | None,
    output: str | None,
    anonymize: bool,
    no_cache: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Sum and rank the sessions under each FOLDER, by default those of the coding agents on this machine."""
    import os
    from contextlib import closing
    from functools import partial
    from importlib import import_module

    from ctxprof.batch.workers import Workers
    from ctxprof.cli.output import suffix_of, write_output
    from ctxprof.errors import CtxprofError
    from ctxprof.history.cache import opened_cache
    from ctxprof.history.filters import Filters, spans
    from ctxprof.history.listing import list_sessions
    from ctxprof.history.selection import select
    from ctxprof.history.store import Store, get_ready

    suffix = output and suffix_of(output, (".html", ".md", ".json", ".csv"))
    seed = int.from_bytes(os.urandom(2)) if seed is None else seed
    filters = Filters(*spans(since, until), projects, sample, seed)
    roots, is_page = roots_of(folders), suffix == ".html"
    depth = max(_depth(one, sort, group_by, sample) for one in (form, suffix or form))
    with opened_cache(use=not no_cache) as cache, closing(Workers(jobs, scheduler)) as workers:
        if not (listing := list_sessions(roots, cache, partial(get_ready, workers))):
            raise CtxprofError(f"no transcript found in {', '.join(roots)}")
        load_renderer = partial(import_module, f"ctxprof.render.scan.{'document' if form else 'terminal'}")
        selection = select(Store(listing, options, workers, cache, depth, progress_bar, load_renderer), filters)
    from ctxprof.history.merge import merge

    scan = merge(
        selection,
        ranking=sort,
        group_by=group_by,
        top=max(top, _ROWS_IN_PAGE if is_page else _ROWS_IN_FILES),
        by_day=is_page,
    )
    if anonymize:
        from ctxprof.render.scan.anonymous import anonymized

        scan = anonymized(scan)
    if output and suffix:
        others = {path for path, why in selection.unread if why.kind == "other"}
        write_output(output, _render(scan, suffix, roots, top), [*(listing.keys() - others), *options.tools])
    if form:
        click.echo(_render(scan, form, roots, top), nl=False)
    else:
        from ctxprof.render.scan.terminal import print_scan

        print_scan(scan, folders, top=top)


def _depth(form: str | None, sort: "Ranking", group_by: "GroupBy | None", sample: int | None) -> "Depth":
    """How much of each session an output shows. That with no form is the screen."""
    from ctxprof.history.records import Depth

    if form == ".html":
        return Depth.FRAMES
    shows_only_sums = (group_by and form in (None, ".csv")) or (sample and form is None)
    return Depth.SUMS if shows_only_sums and sort != "findings" else Depth.LESSONS


def _render(scan: "Scan", suffix: str, roots: list[str], top: int) -> bytes:
    if suffix in (".json", ".csv"):
        from ctxprof.render.document import dumps
        from ctxprof.render.scan.document import scan_csv, scan_dict

        return dumps(scan_dict(scan)) if suffix == ".json" else scan_csv(scan).encode()
    from ctxprof.render.scan import content

    overview = content.overview(scan, roots)
    if suffix == ".md":
        from ctxprof.render.markdown import overview_document

        overview.tables = content.tables(scan, top)
        return overview_document(overview)
    from ctxprof.render.html.bundle import bundle
    from ctxprof.render.scan.page import Doors, scan_data, sessions_table

    doors = Doors(scan)
    return bundle(scan_data(scan, overview, doors, sessions_table(scan, scan.sessions, doors))).encode()
