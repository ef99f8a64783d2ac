"""How ctxprof works with an agent that runs: how `startup` probes it, and where `install` puts things."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ctxprof.agents.launch import Launch
    from ctxprof.model.startup import Origin


class Section(NamedTuple):
    """A stretch of a request's text. In the patterns, `.` takes line ends too, and `^` is the start of a line."""

    origin: "Origin"
    pattern: str  # its group `name` is the owner; instructions without one are looked up in the usual files
    within: str = ".+"


TAGGED_SKILLS = Section(
    "skill", r"<skill>\s*<(?:id|name)>\s*(?P<name>[^<\n]+).*?</skill>", "^<available_skills>.*?</available_skills>"
)
TAGGED_HOOKS = Section("hook", "(?<!`)<hook_context>.*?</hook_context>")
CONTEXT_FILES = Section(
    "instructions", r"^--- Context from: (?P<name>[^\n]+) ---\n.*?^--- End of Context from: (?P=name) ---"
)


class Probe(NamedTuple):
    aim: "Callable[[Launch], None]"  # points it at the stub, for one prompt on standard input, keeping no history
    programs: str = ""  # the names of its command and its package, separated by spaces
    refused: str = ""  # arguments that would continue a session, or run it somewhere else
    sections: tuple[Section, ...] = ()  # the first to match a stretch has it
    server_of_tool: str = "mcp__(.+?)__"  # for the servers that its settings do not name
    more_tools: str | None = None  # where plugins can add tools: its own, beside those of `Agent.tools`
    unmarked_hooks: bool = False  # a hook's output is a later system message with no tag around it
    like_the_main: Mapping[str, str] = {}  # subagents that start as the main thread does, and the tools that they lack
    drop_skill: str = "Move its folder out of the skills folder"
    unseen: str = ""  # what a real session may send and the probe cannot see


class Setup(NamedTuple):
    home: Callable[[], Path]  # the folder of the user's settings, and of `skills`
    hooks_file: str | None = None
    stop_event: str = "Stop"
    has_status_line: bool = False  # it is set in the file of the hooks
    next_step: str = ""  # what is left for the user to do
