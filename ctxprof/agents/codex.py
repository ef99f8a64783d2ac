"""OpenAI's Codex."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ctxprof.agents.agent import Agent
from ctxprof.agents.live import Probe, Section, Setup
from ctxprof.agents.remedies import Remedies, Setting
from ctxprof.agents.store import SessionStore, homes

if TYPE_CHECKING:
    from ctxprof.agents.launch import Launch

FOLDERS = ("sessions", "archived_sessions")


def _folders() -> list[Path]:
    return [home / name for home in homes("CODEX_HOME", ".codex") for name in FOLDERS]


_CONFIG = "~/.codex/config.toml"


def _home() -> Path:
    return homes("CODEX_HOME", ".codex")[0]


def _aim(launch: "Launch") -> None:
    """Whichever provider is chosen stays so, since what Codex sends depends on it."""
    profiles = [_home() / f"{name}.config.toml" for name in launch.values("-p", "--profile")]
    settings = "\n".join([launch.read(_home() / "config.toml", *profiles), *launch.values("-c", "--config")])
    url = f"{launch.url}/v1"
    overrides = [f"openai_base_url='{url}'"]
    for provider in dict.fromkeys(re.findall(r"""(?m)^[ \[]*model_providers\.["']?([\w-]+)""", settings)):
        overrides.append(f"model_providers.{provider}.base_url='{url}'")
    launch.environment |= dict.fromkeys(
        ["CODEX_API_KEY", *re.findall(r"""env_key *= *["'](\w+)""", settings)], launch.key
    )
    launch.subcommand("exec")
    launch.arguments += [flag for flag in ("--ephemeral", "--skip-git-repo-check") if flag not in launch.arguments]
    launch.arguments += [word for override in overrides for word in ("-c", override)]


AGENT = Agent(
    name="codex",
    title="Codex",
    stores=(SessionStore(_folders, id_in_name=r"^rollout-[\dT-]{19}-([^_]+)", layout="rollouts"),),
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
    tool_search="tool_search",
    marks_added_tools=True,
    speaks_responses=True,
    introductions=("You are Codex", "running in the Codex CLI"),
    windows={"gpt-5": (258_400,)},
    remedies=Remedies(
        instructions="AGENTS.md",
        compact="/compact",
        start_afresh="/new",
        settings={
            "compact_at": Setting(_CONFIG, "model_auto_compact_token_limit = {}"),
            "cap_shell": Setting(_CONFIG, "tool_output_token_limit = {}", since="0.59.0", characters_a_token=4),
            "effort": Setting(_CONFIG, 'model_reasoning_effort = "{}"'),
            "drop_servers": Setting(_CONFIG, "enabled = false under {}", lambda name: f"[mcp_servers.{name}]"),
        },
        long_wait="one poll with yield_time_ms 240000",
        drop_tools="Upgrade Codex, which now loads MCP tools on demand",
        trim_prefix="Trim AGENTS.md and your skills, and set enabled = false for unused mcp_servers in config.toml",
        own_prefix=22_000,
    ),
    probe=Probe(
        _aim,
        programs="codex",
        refused="resume fork --cloud --remote --worktree",
        sections=(
            Section("instructions", r"(?<=^<INSTRUCTIONS>\n).*(?=^</INSTRUCTIONS>)"),
            Section("skill", r"^- (?P<name>\S+?): [^\n]*\n", r"^### Available skills\n.*?(?=^#|^</|\Z)"),
            Section("MCP server", r"^- mcp__(?P<name>\S+?):[^\n]*\n"),
        ),
        unmarked_hooks=True,
        drop_skill="Set enabled = false for it under skills.config in config.toml",
        unseen="Apps that come with a ChatGPT login are not seen.",
    ),
    setup=Setup(_home, "hooks.json", next_step="Codex runs the hook once you have trusted it with /hooks. "),
)
