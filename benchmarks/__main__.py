"""Times ctxprof beside its peers. Run `python -m benchmarks` in a clone; docs/benchmarks.md has the method."""

import argparse
import os
import shlex
import sys
import tempfile
from pathlib import Path

from benchmarks import commands, folders, forks, hard, page, recording, scan, screen, statusline

PARTS = ("screen", "commands", "page", "scan", "hard", "folders", "statusline", "forks", "recording")
EXAMPLES = Path(__file__).parent.parent / "examples"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument(
        "--session",
        type=Path,
        nargs="+",
        default=[EXAMPLES / "session.jsonl"],
        help="Claude Code sessions; each is raced against ctxlens, and the other parts use the first",
    )
    parser.add_argument(
        "--other", type=Path, nargs="+", default=[], help="transcripts of any format, timed as they are"
    )
    parser.add_argument("--corpus", type=Path, help="a folder of Claude Code sessions; without it, no scan")
    parser.add_argument("--ctxlens", type=Path, help="the bin folder of a virtual environment that has ctxlens")
    parser.add_argument("--ccusage", type=shlex.split, default=(), help="the command that runs ccusage")
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    ctxlens, python = ([given.ctxlens.absolute() / name] if given.ctxlens else [] for name in ("ctxlens", "python"))
    missed = False
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the peers were compiled when they were installed
    for part in given.only or PARTS:
        with tempfile.TemporaryDirectory(prefix="ctxprof-benchmark-") as folder:
            scratch = Path(folder)
            results = {
                "screen": screen.measure(given.session, given.other, scratch, ctxlens, given.repeats),
                "commands": commands.measure(given.session[0], scratch, given.repeats),
                "page": page.measure(given.session[0], scratch, given.repeats),
                "scan": scan.measure(given.corpus, scratch, python, given.ccusage, given.repeats)
                if given.corpus
                else [],
                "hard": hard.measure(scratch),
                "folders": folders.measure(scratch),
                "statusline": statusline.measure(given.session[0], scratch),
                "forks": forks.measure(scratch),
                "recording": recording.measure(scratch, given.repeats),
            }[part]
            for result in results:
                print(f"{'holds ' if result.holds else 'MISSED'}  {result.name}: {result.detail}", flush=True)
                missed |= not result.holds
    return int(missed)


sys.exit(main())
