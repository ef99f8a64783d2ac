"""OpenAI's Codex."""

from pathlib import Path

from ctxprof.agents.agent import Agent, Remedies
from ctxprof.agents.store import Store, homes

FOLDERS = ("sessions", "archived_sessions")


def _folders() -> list[Path]:
    return [home / name for home in homes("CODEX_HOME", ".codex") for name in FOLDERS]


AGENT = Agent(
    name="codex",
    title="Codex",
    stores=(Store(_folders, id_in_name=r"^rollout-[\dT-]{19}-([^_]+)", layout="rollouts"),),
    tools={
        "shell": "shell shell_command exec_command local_shell container.exec",
        "script": "exec",
        "patch": "apply_patch",
        "read": "view_image",
        "search": "grep_files web_search_call",
        "list": "list_dir",
        "poll": "write_stdin wait wait_agent",
        "delegate": "spawn_agent",
        "plan": "update_plan",
        "change": "send_input close_agent resume_agent",
        "unknown": "tool_search request_user_input",
    },
    asking_tools="request_user_input",
    introductions=("You are Codex", "running in the Codex CLI"),
    windows={"gpt-5": (258_400,)},
    remedies=Remedies(
        instructions="AGENTS.md",
        compact="/compact",
        start_afresh="/new",
        compact_at="Set model_auto_compact_token_limit = {thousands}000 in config.toml",
        cap_shell="tool_output_token_limit = {tokens} in config.toml",
        cap_read="tool_output_token_limit = {tokens} in config.toml",
        cap_mcp="tool_output_token_limit = {tokens} in config.toml",
        drop_server="Set enabled = false for {names} under mcp_servers in config.toml",
        drop_tools="List them in the server's disabled_tools, under mcp_servers in config.toml",
        trim_prefix="Trim AGENTS.md and your skills, and set enabled = false for unused mcp_servers in config.toml",
        own_prefix=22_000,
        lifetime=None,
        subagent_lifetime=None,
    ),
)
