"""`ctxprof ui`: the history in a browser."""

from typing import TYPE_CHECKING

import click

from ctxprof.cli.options import analysis_options, jobs_option, no_cache_option, progress_bar, roots_of

if TYPE_CHECKING:
    from ctxprof.model.options import Options


@click.command("ui", short_help="Browse your sessions, down to their text.")
@click.argument("paths", nargs=-1, type=click.Path(), metavar="[PATH]...")
@click.option("--port", type=click.IntRange(0, 65_535), default=0, metavar="N", help="The port [any free one].")
@click.option("--no-open", is_flag=True, help="Only print the address.")
@no_cache_option
@jobs_option
@analysis_options
def command(
    paths: tuple[str, ...], options: "Options", port: int, no_open: bool, no_cache: bool, jobs: int | None
) -> None:
    """Serve the sessions under each PATH, by default those of the coding agents here, to this machine's browser.

    The address holds a token, and whoever has it can read those sessions. Ctrl-C stops the viewer.
    """
    import gc
    from contextlib import suppress
    from threading import Thread

    from ctxprof.history.filters import Filters
    from ctxprof.render.scan.page import ROWS
    from ctxprof.viewer.library import Library
    from ctxprof.viewer.server import Server
    from ctxprof.viewer.site import Site

    library = Library(roots_of(paths), options, rows=ROWS, use_cache=not no_cache)
    with Server(port, Site(library).answer) as server:
        library.scan(Filters(), False, jobs, progress_bar)
        gc.enable()  # unlike the other commands, this one drops what it has read and lives on
        with suppress(KeyboardInterrupt):
            click.echo(server.address)
            click.echo("Whoever has this address can read your sessions. Ctrl-C stops the viewer.", err=True)
            if not no_open:  # in a thread, since some browsers return only when they are closed
                Thread(target=_open, args=[server.one_time_address()], daemon=True).start()
            server.serve_forever()


def _open(address: str) -> None:
    import webbrowser

    if not webbrowser.open(address):
        click.echo("No browser was found; open the address yourself.", err=True)
