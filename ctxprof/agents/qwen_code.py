"""Qwen Code, which began as a fork of Gemini CLI."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ctxprof.agents.agent import Agent
from ctxprof.agents.live import CONTEXT_FILES, TAGGED_SKILLS, Probe, Section, Setup
from ctxprof.agents.remedies import Remedies, Setting, in_characters, quoted
from ctxprof.agents.store import SessionStore, homes

if TYPE_CHECKING:
    from ctxprof.agents.launch import Launch


def _folders() -> list[Path]:
    return [home / "projects" for home in homes("QWEN_RUNTIME_DIR") or homes("QWEN_HOME", ".qwen")]


def _project_folder(directory: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", directory)


_SETTINGS = "~/.qwen/settings.json"


def _home() -> Path:
    return homes("QWEN_HOME", ".qwen")[0]


def _aim(launch: "Launch") -> None:
    """The address of a model in the settings beats every flag and variable."""
    settings = launch.read_json(_home() / "settings.json", baseUrl=f"{launch.url}/v1")
    home = launch.mirror(_home(), "settings.json", "usage_record.jsonl")
    launch.write_json(home / "settings.json", settings)
    launch.use_every_api()
    launch.environment |= dict.fromkeys(re.findall(r'"envKey"\s*:\s*"(\w+)"', launch.settings), launch.key)
    launch.environment["QWEN_HOME"] = str(home)
    launch.arguments.append("--chat-recording=false")
    login = settings.get("security", {}).get("auth", {}).get("selectedType", "qwen-oauth")
    if login == "qwen-oauth" and not launch.values("--auth-type"):
        launch.arguments += ["--auth-type", "openai"]


AGENT = Agent(
    name="qwen-code",
    title="Qwen Code",
    stores=(
        SessionStore(
            _folders, "{project}/chats/*.jsonl", project_folder=_project_folder, among=(".qwen/projects/*", "chats")
        ),
    ),
    tools={
        "shell": "run_shell_command",
        "read": "read_file",
        "write": "write_file",
        "edit": "edit notebook_edit",
        "search": "grep_search",
        "list": "list_directory glob",
        "fetch": "web_fetch",
        "delegate": "agent task",
        "plan": "todo_write update_goal",
        "read_plan": "get_goal",
        "unknown": "skill tool_search tool_call ask_user_question",
    },
    asking_tools="ask_user_question exit_plan_mode",
    tool_search="tool_search",
    introductions=("You are Qwen Code",),
    remedies=Remedies(
        instructions="QWEN.md",
        compact="/compress",
        start_afresh="/clear",
        settings={
            "cap_shell": Setting(
                _SETTINGS, '"tools": {"truncateToolOutputThreshold": {}}', in_characters, preview=1_000
            ),
            "drop_servers": Setting(_SETTINGS, '"mcp": {"excluded": [{}]}', quoted),
        },
        delegates=True,
        drop_tools="Upgrade Qwen Code, which now loads MCP tools on demand",
        trim_prefix="Trim QWEN.md, and add unused servers to mcp.excluded in settings.json",
        own_prefix=20_000,
    ),
    probe=Probe(
        _aim,
        programs="qwen qwen-code",
        refused="-c --continue -r --resume --worktree",
        sections=(
            CONTEXT_FILES,
            TAGGED_SKILLS,
            Section("hook", r"^<qwen:(?P<name>[\w-]+)-context\b.*?</qwen:(?P=name)-context>"),
            Section("MCP server", r'^- "?mcp__(?P<name>\S+?)__[^\n]*\n'),
            Section(
                "MCP server",
                r"^### (?P<name>\S+)\n.*?(?=^### \S+$|^</system-r|\Z)",
                "^The text below was supplied by the MCP.*",
            ),
        ),
    ),
    setup=Setup(_home),
)
