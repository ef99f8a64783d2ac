"""The console that every screen prints to."""

import os

from rich.console import Console

from ctxprof.model.session import Segment

MAX_WIDTH = 110
# Not `CI` itself, which agents and scripts set on a person's own machine to keep programs from asking questions.
CI_VARIABLES = (
    "GITHUB_ACTIONS",
    "GITLAB_CI",
    "TF_BUILD",
    "BUILDKITE",
    "CIRCLECI",
    "JENKINS_URL",
    "TEAMCITY_VERSION",
    "BITBUCKET_BUILD_NUMBER",
    "CODEBUILD_BUILD_ID",
    "TRAVIS",
    "DRONE",
)
SEGMENT_STYLES: dict[Segment, str] = {
    "system": "magenta",
    "tool_definitions": "bright_magenta",
    "user": "green",
    "assistant": "cyan",
    "thinking": "bright_cyan",
    "tool_call": "yellow",
    "tool_result": "blue",
    "unlogged": "bright_black",
}
SEVERITY_STYLES = {"high": "bold red", "medium": "yellow", "low": "dim"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, which means that a limit was exceeded


def is_own_screen() -> bool:
    """Whether free text may be shown. A CI job's log is read by many."""
    return not any(map(os.environ.get, CI_VARIABLES))


def make_console() -> Console:
    """Markup is off, so that transcript text stays text. A pipe gets 80 columns, whatever the window behind it."""
    console = _Console(markup=False, emoji=False, highlight=False)
    console.width = min(console.width, MAX_WIDTH) if console.is_terminal else 80
    return console
