"""Qwen Code, which began as a fork of Gemini CLI."""

import re
from pathlib import Path

from ctxprof.agents.agent import Agent
from ctxprof.agents.remedies import Remedies, Setting, in_characters, quoted
from ctxprof.agents.store import Store, homes


def _folders() -> list[Path]:
    return [home / "projects" for home in homes("QWEN_RUNTIME_DIR") or homes("QWEN_HOME", ".qwen")]


def _project_folder(directory: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", directory)


_SETTINGS = "~/.qwen/settings.json"

AGENT = Agent(
    name="qwen-code",
    title="Qwen Code",
    stores=(
        Store(_folders, "{project}/chats/*.jsonl", project_folder=_project_folder, among=(".qwen/projects/*", "chats")),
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
)
