"""The `ctxprof` command. The status line runs after every message, so it is reached before anything is imported."""

import atexit
import os
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments == ["statusline"] or (len(arguments) == 3 and arguments[:2] == ["statusline", "--after"]):
        from ctxprof.live.statusline import print_status

        print_status(*arguments[2:])
    else:
        _run_command()


def _run_command() -> None:
    exit_code = None

    @atexit.register  # before any library's handler, so that it runs after them
    def leave() -> None:
        """Python would go on to take every module and object apart, which only costs time."""
        if isinstance(exit_code, int) and not sys.flags.dev_mode:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(exit_code)

    from ctxprof import cli

    try:
        cli.main()
    except SystemExit as stop:
        exit_code = stop.code
        raise


if __name__ == "__main__":
    main()
