"""The command line. It only connects stages, and imports them inside each command so that `--help` is quick."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

import click

from ctxprof import __version__
from ctxprof.cli.completion import offer_files
from ctxprof.errors import CtxprofError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Each is a module here, with a click command named `command`.
COMMANDS = (
    "profile",
    "report",
    "check",
    "audit",
    "show",
    "scan",
    "ui",
    "diff",
    "tools",
    "record",
    "rules",
    "startup",
    "statusline",
    "hook",
    "install",
)
COULD_NOT_RUN = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        if ctx.resilient_parsing:  # a shell is asking for completions
            offer_files(command)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_completing_first_word = ctx.resilient_parsing and not args
        if not is_completing_first_word and (not args or args[0] not in (*COMMANDS, "-h", "--help", "--version")):
            args = ["profile", *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        """The first word is a command, or else an option or the PATH of `profile`."""
        from click.shell_completion import CompletionItem

        from ctxprof.cli import profile

        found = super().shell_complete(ctx, incomplete) + profile.command.shell_complete(ctx, incomplete)
        return list({item.value: item for item in found}.values()) or [CompletionItem(incomplete, "file")]

    def invoke(self, ctx: click.Context) -> object:
        # click would exit with 1 on these, which here means that a limit was exceeded.
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            _discard_stdout()
            ctx.exit(PIPE_CLOSED)
        except (CtxprofError, OSError, MemoryError) as error:
            from ctxprof.privacy import excerpt

            if isinstance(error, OSError) and not error.filename:
                _discard_stdout()
            click.echo(f"ctxprof: {excerpt(str(error) or 'out of memory', 600)}", err=True)
            ctx.exit(COULD_NOT_RUN)


def _discard_stdout() -> None:
    """Python flushes standard output once more as it exits, and would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="ctxprof")
def cli() -> None:
    """Profile the context window of an AI agent from its transcript.

    `ctxprof PATH` is short for `ctxprof profile PATH`. With no PATH it reads this directory's newest session.
    """


def main() -> None:
    gc.disable()  # one session's objects all live until the end, so collecting only costs time
    # numpy would start threads that nothing here uses. Not in os.environ, which a recorded program inherits.
    os.putenv("OPENBLAS_NUM_THREADS", os.environ.get("OPENBLAS_NUM_THREADS", "1"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        cli(prog_name="ctxprof")
    except Exception as error:  # Python's own exit code, 1, would read as an exceeded limit
        if sys.flags.dev_mode:
            raise
        from ctxprof.privacy import excerpt

        click.echo(f"ctxprof: internal error: {excerpt(repr(error))} (PYTHONDEVMODE=1 shows where)", err=True)
        sys.exit(COULD_NOT_RUN)
