"""What a tool is for, and the names of its arguments. An agent's own tools are in its module in `agents`."""

import re
from functools import lru_cache

from ctxprof.agents import AGENTS
from ctxprof.agents.agent import Role
from ctxprof.model.session import ActionKind

# Those of APIs, MCP servers and home-made agents.
_COMMON: dict[Role, str] = {
    "shell": "bash_code_execution run_command execute_command run_shell run_bash run_terminal_cmd",
    "editor": "str_replace_based_edit_tool text_editor_code_execution memory",
    "search": "web_search",
    "read": "read_text_file view_file open_file",
    "write": "create_file write_to_file",
    "edit": "edit_file str_replace replace_in_file append_file append_to_file",
    "list": "directory_tree",
    "check": "run_tests run_test pytest run_build run_lint run_linter lint typecheck",
}
TOOLS: dict[str, Role] = {
    name: role
    for tools in (_COMMON, *(agent.tools for agent in AGENTS.values()))
    for role, names in tools.items()
    for name in names.split()
}
_ASKING = "ask_followup_question " + " ".join(agent.asking_tools for agent in AGENTS.values())
_ASKING_TOOLS = frozenset(_ASKING.lower().replace("_", "").split())
# Some agents give their answer as the argument of a tool.
HANDS_BACK = frozenset(("final_answer", "final_result", "finish", "attempt_completion", "submit_answer"))

# Any other tool is known only by the verb in its name.
_VERBS_BY_KIND: dict[ActionKind, str] = {
    "fetch": "get fetch read lookup retrieve describe view show",
    "search": "search find grep",
    "list": "list",
    "poll": "poll wait watch",
    "change": "create update delete remove add set put post send write edit modify insert append save upload move "
    "rename cancel book submit merge push commit close approve assign transfer pay refund exchange deploy "
    "reserve freeze withdraw renew export forward reply publish notify invite reschedule enable disable activate "
    "deactivate subscribe unsubscribe enroll register revoke restore restart unlock apply reset",
}
_VERBS = {verb: kind for kind, verbs in _VERBS_BY_KIND.items() for verb in verbs.split()}
# A getter with one of these in its name may give something new each time, with the earlier answers still needed.
_EVER_NEW = re.compile(r"next|more|new|random|time|now|status|progress|output|input|(?:log|event|message|update)s?")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

PATH = ("file_path", "path", "filePath", "absolute_path", "notebook_path", "target_file", "filename", "file")
FOLDER = ("workdir", "cwd", "dir_path", "directory")
COMMAND = ("command", "cmd", "keystrokes", "commands", "input")
CONTENT = ("content", "file_text", "contents", "text")
PATCH = ("input", "patch", "patchText")
FIRST_LINE = ("offset", "start_line")
LAST_LINE = ("end_line",)
LINE_COUNT = ("limit", "head")
# These do not change what a call returns.
INCIDENTAL = frozenset(("explanation", "security_risk", "timeout", "timeout_ms", "yield_time_ms"))


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role:
    if name in TOOLS:
        return TOOLS[name]
    bare = name.rpartition("__")[2].rpartition(".")[2]  # mcp__server__tool, functions.tool
    return TOOLS.get(bare) or _kind_by_verb([word.lower() for word in _WORD.findall(bare)])


@lru_cache(maxsize=4096)
def asks_a_person(name: str) -> bool:
    return name.lower().replace("_", "") in _ASKING_TOOLS


def _kind_by_verb(words: list[str]) -> ActionKind:
    """The verb comes first, or after the name of a service: get_order, github_get_issue."""
    kind: ActionKind = next((_VERBS[word] for word in words[:2] if word in _VERBS), "unknown")
    if kind in ("fetch", "search", "list"):
        if {"and", "or"} & set(words) and any(_VERBS.get(word) == "change" for word in words):
            return "change"
        if any(_EVER_NEW.fullmatch(word) for word in words):
            return "poll" if "status" in words or "progress" in words else "unknown"
    return kind
