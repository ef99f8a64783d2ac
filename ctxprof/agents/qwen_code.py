"""Qwen Code, which began as a fork of Gemini CLI."""

import re
from pathlib import Path

from ctxprof.agents.agent import Agent, Remedies
from ctxprof.agents.store import Store, homes


def _folders() -> list[Path]:
    return [home / "projects" for home in homes("QWEN_RUNTIME_DIR") or homes("QWEN_HOME", ".qwen")]


def _project_folder(directory: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", directory)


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
        compact_at="Run /compress once the window passes {thousands}k tokens",
        cap_shell="tools.truncateToolOutputThreshold to {characters} in settings.json",
        delegate="hand wide exploration to a subagent",
        drop_server="Add {names} to mcp.excluded in settings.json",
        drop_tools="List them in the server's excludeTools, under mcpServers in settings.json",
        trim_prefix="Trim QWEN.md, and add unused servers to mcp.excluded in settings.json",
        own_prefix=20_000,
        lifetime=None,
        subagent_lifetime=None,
    ),
)
