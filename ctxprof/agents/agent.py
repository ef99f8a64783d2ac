"""What there is to know about an agent. The defaults are for one that its user wrote."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from ctxprof.agents.live import Probe, Setup
from ctxprof.agents.remedies import Remedies
from ctxprof.agents.store import SessionStore
from ctxprof.model.session import ActionKind

# Beside the kinds of action, the tools whose arguments decide what they do, and those of the task list.
Role = (
    ActionKind
    | Literal[
        "shell",  # runs a command line, each time in the same folder
        "terminal",  # likewise, but `cd` outlasts the call
        "patch",  # takes the patch format of Codex
        "editor",  # views, creates or edits, as its `command` says
        "script",  # runs JavaScript that calls other tools
        "plan",  # changes the task list
        "read_plan",
    ]
)


class Agent(NamedTuple):
    name: str = ""  # as in `Session.agent`
    title: str = ""
    stores: tuple[SessionStore, ...] = ()
    tools: Mapping[Role, str] = {}  # the names of its own tools, separated by spaces
    asking_tools: str = ""  # those that wait for a person
    tool_search: str = ""  # the tool with which it loads the definitions of others
    marks_added_tools: bool = False  # its requests name a server for each tool that is not its own
    speaks_responses: bool = False  # it uses OpenAI's Responses API, whatever the model
    introductions: tuple[str, ...] = ()  # words near the start of its system prompt
    remedies: Remedies = Remedies()
    windows: Mapping[str, tuple[int, ...]] = {}  # by a pattern of models: the sizes it runs them with, default first
    longest_shell_seconds: int | None = None  # unless the call asks for more
    subagents_reset_folder: bool = False  # each of their commands starts in the project's folder
    only_submits: bool = False  # it bounces any reply but the command that hands its work in
    probe: Probe | None = None
    setup: Setup | None = None

    def has_tool(self, name: str) -> bool:
        return any(name in names.split() for names in self.tools.values())
