"""GitHub's Copilot CLI."""

from pathlib import Path

from ctxprof.agents.agent import Agent
from ctxprof.agents.remedies import Remedies, Setting
from ctxprof.agents.store import Store, homes


def _folders() -> list[Path]:
    return [home / "session-state" for home in homes("COPILOT_HOME", ".copilot")]


AGENT = Agent(
    name="copilot-cli",
    title="Copilot CLI",
    stores=(
        Store(_folders, "*/events.jsonl", id_key="sessionId", among=("session-state/*", "events.jsonl*")),
        Store(_folders, "*.jsonl"),
    ),
    tools={
        "shell": "bash powershell",
        "read": "view",
        "write": "create",
        "edit": "edit",
        "patch": "apply_patch",
        "search": "grep rg",
        "list": "glob",
        "fetch": "web_fetch fetch_copilot_cli_documentation",
        "poll": "read_bash read_powershell list_bash read_agent list_agents",
        "delegate": "task",
        "plan": "update_todo report_intent",
        "change": "write_bash write_powershell stop_bash stop_powershell write_agent exit_plan_mode",
        "unknown": "skill ask_user",
    },
    asking_tools="ask_user exit_plan_mode",
    introductions=("You are the GitHub Copilot CLI",),
    remedies=Remedies(
        instructions="AGENTS.md",
        compact="/compact",
        start_afresh="/clear",
        settings={"drop_servers": Setting("the command line", "--disable-mcp-server for {}")},
        delegates=True,
        drop_tools="Leave them out of the server's tools in mcp-config.json",
        trim_prefix="See its parts with /context; turn off unused servers (/mcp); trim AGENTS.md",
        own_prefix=22_000,
    ),
)
