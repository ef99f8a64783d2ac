"""The `ctxprof` command. The status line runs after every message, so it is reached before anything is imported."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments == ["statusline"] or (len(arguments) == 3 and arguments[:2] == ["statusline", "--after"]):
        from ctxprof.live.statusline import print_status

        print_status(*arguments[2:])
    else:
        from ctxprof import cli

        cli.main()


if __name__ == "__main__":
    main()
