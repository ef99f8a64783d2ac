"""`ctxprof scan`: many sessions, ranked and summed."""

from typing import TYPE_CHECKING

import click

from ctxprof.cli.options import analysis_options, jobs_option, top_option

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ctxprof.history.merge import GroupBy, Ranking, Scan
    from ctxprof.model.options import Options

_ROWS_IN_FILES = 50
_GROUPS = click.Choice(["project", "model", "day", "agent", "scenario"])


@click.command("scan", short_help="Rank and sum many sessions.")
@click.argument("folders", nargs=-1, type=click.Path(exists=True), metavar="[FOLDER]...")
@click.option("--since", metavar="DAY", help="The first day, as 2027-01-31, or 7d for the last seven days.")
@click.option("--until", metavar="DAY", help="The last day.")
@click.option("--project", "projects", multiple=True, metavar="TEXT", help="Part of the project's path; . is here.")
@click.option("--group-by", type=_GROUPS, help="Sum by this.")
@click.option("--sort", type=click.Choice(["cost", "waste", "findings"]), default="cost", help="Rank by this [cost].")
@top_option
@click.option("--sample", type=click.IntRange(min=1), metavar="N", help="Pick N runs at random, for a spot check.")
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), metavar="N", help="Pick the same sample again.")
@click.option("--json", "form", flag_value=".json", help="Print JSON.")
@click.option("--csv", "form", flag_value=".csv", help="Print CSV: a row for each session, or each group.")
@click.option("-o", "--output", metavar="FILE", help="Write a page with a flamegraph (.html), or .json or .csv.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache of summaries.")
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
    no_cache: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Sum and rank the sessions under each FOLDER, by default those of the coding agents on this machine."""
    import os
    from contextlib import contextmanager

    from ctxprof.cli.output import suffix_of, write_output
    from ctxprof.errors import CtxprofError
    from ctxprof.history.cache import Cache, cache_file
    from ctxprof.history.filters import Filters, day_start
    from ctxprof.history.listing import list_sessions
    from ctxprof.history.merge import merge
    from ctxprof.history.selection import select
    from ctxprof.history.store import Store
    from ctxprof.readers.discovery.lookup import default_folders

    suffix = output and suffix_of(output, (".html", ".json", ".csv"))
    seed = int.from_bytes(os.urandom(2)) if seed is None else seed
    filters = Filters(day_start(since, "--since"), day_start(until, "--until", next_day=True), projects, sample, seed)
    roots = list(folders) or [str(folder) for folder in default_folders()]
    if not roots:
        raise CtxprofError("no coding agent has a session folder on this machine; name a FOLDER")
    cache = None if no_cache else Cache(cache_file())
    try:
        if not (listing := list_sessions(roots, cache)):
            raise CtxprofError(f"no transcript found in {', '.join(roots)}")
        progress = contextmanager(_progress)
        selection = select(Store(listing, options, cache, jobs, scheduler, suffix == ".html", progress), filters)
    finally:
        if cache:
            cache.close()
    scan = merge(selection, ranking=sort, group_by=group_by, top=max(top, _ROWS_IN_FILES))
    if output and suffix:
        others = {path for path, why in selection.unread if why.kind == "other"}
        write_output(output, _render(scan, suffix, roots), [*(listing.keys() - others), *options.tools])
    if form:
        click.echo(_render(scan, form, roots), nl=False)
    else:
        from ctxprof.render.scan.terminal import print_scan

        print_scan(scan, top=top, by_id=not folders)


def _render(scan: "Scan", suffix: str, roots: list[str]) -> bytes:
    if suffix == ".html":
        from ctxprof.render.html import merged_page
        from ctxprof.render.scan.content import overview

        return merged_page(overview(scan, roots), scan.samples()).encode()
    from ctxprof.render.document import dumps
    from ctxprof.render.scan.document import scan_csv, scan_dict

    return dumps(scan_dict(scan)) if suffix == ".json" else scan_csv(scan).encode()


def _progress(total: int) -> "Iterator[Callable[[int], object]]":
    import sys

    with click.progressbar(length=total, label="Reading", file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield bar.update
