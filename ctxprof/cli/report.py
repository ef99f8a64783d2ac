"""`ctxprof report`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctxprof.cli.options import analysis_options, load_profile
from ctxprof.errors import CtxprofError

if TYPE_CHECKING:
    from ctxprof.model.options import Options
    from ctxprof.model.samples import Weight
    from ctxprof.profiles import Profile
    from ctxprof.sampling.stacks import By

_PAGE_SUFFIXES = (".html", ".htm")
_WEIGHTS: dict[str, "Weight"] = {"tokens": "carried", "cost": "usd", "time": "seconds"}
_HEAD_BYTES = 4_096


@click.command("report")
@click.argument("path", required=False)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="Where to write it [NAME.ctxprof.html, after the transcript].",
)
@click.option("--by", type=click.Choice(["segment", "prompt", "file"]), default="segment", help="The stack [segment].")
@click.option("--weight", type=click.Choice(list(_WEIGHTS)), help="What a frame's width is [tokens].")
@click.option("--waiting", is_flag=True, help="Count the time spent waiting for you.")
@click.option("--open", "open_page", is_flag=True, help="Open the page in a browser.")
@click.option("--text", is_flag=True, help="Put messages and tool output in the page, with credentials masked.")
@click.option("--anonymize", is_flag=True, help="Replace paths, commands and quotes.")
@analysis_options
def command(
    path: str | None,
    output: str | None,
    by: "By",
    weight: str | None,
    waiting: bool,
    open_page: bool,
    text: bool,
    anonymize: bool,
    options: "Options",
) -> None:
    """Write the flamegraph page, or an export.

    \b
    The suffix of FILE chooses the format:
      .html                          one offline page
      .speedscope.json               speedscope
      .folded, .collapsedstack.txt   folded stacks
      .pb.gz, .pprof                 pprof
      .md                            Markdown
    """
    from ctxprof.cli.output import suffix_of, write_output
    from ctxprof.render import wording
    from ctxprof.render.disclosure import Anonymous, Disclosure
    from ctxprof.render.html import report_page
    from ctxprof.render.report.exports import BY_SUFFIX
    from ctxprof.render.report.request import Report

    export = BY_SUFFIX.get(suffix_of(output, [*_PAGE_SUFFIXES, *BY_SUFFIX])) if output else None
    if text and anonymize:
        raise click.UsageError("--text puts in what --anonymize takes out; give one of them.")
    if export and (text or open_page):
        raise click.UsageError(f"{'--text' if text else '--open'} is for the .html page only.")

    profile = load_profile(path, options)
    session = profile.session
    _check_weight(profile, weight)
    disclosure = Anonymous(session) if anonymize else Disclosure(session, private=text)
    report, origin = Report(profile, disclosure, by, _WEIGHTS[weight or "tokens"], waiting), _origin(profile)
    data = export(report) if export else report_page(report, origin).encode()
    output = output or _default_output("" if anonymize or path == "-" else session.file, origin)
    write_output(output, data, [session.file, *session.files, *options.tools], read=session.file)
    for sentence in wording.gaps(profile.missing):
        click.echo(sentence, err=True)
    if open_page:
        import webbrowser

        if not webbrowser.open(Path(output).resolve().as_uri()):
            click.echo("No browser was found to open it.", err=True)


def _check_weight(profile: "Profile", weight: str | None) -> None:
    if weight == "cost" and profile.totals.cost_usd is None:
        raise CtxprofError("--weight cost: no price is known for this session; give one with --price")
    if weight == "time" and not profile.timing:
        raise CtxprofError("--weight time: this file has no timestamps")


def _origin(profile: "Profile") -> str:
    """Tells inputs apart, and gives nothing away."""
    from hashlib import sha256

    session = profile.session
    where = [session.id, tuple(profile.totals)] if session.file == "<stdin>" else Path(session.file).resolve()
    return sha256(ascii(where).encode()).hexdigest()[:6]


def _default_output(transcript: str, origin: str) -> str:
    """The transcript's name, unless another input's report already has it."""
    name = Path(transcript).name.partition(".")[0] or "session"
    usual = Path(f"{name}.ctxprof.html")
    if usual.is_file():
        with usual.open("rb") as page:
            if f'"ctxprof-origin" content="{origin}"'.encode() not in page.read(_HEAD_BYTES):
                return f"{name}-{origin}.ctxprof.html"
    return str(usual)
