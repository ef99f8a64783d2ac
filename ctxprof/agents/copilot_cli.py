"""GitHub's Copilot CLI."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ctxprof.agents.agent import Agent
from ctxprof.agents.live import TAGGED_SKILLS, Probe, Section, Setup
from ctxprof.agents.remedies import Remedies, Setting
from ctxprof.agents.store import SessionStore, homes
from ctxprof.errors import CtxprofError
from ctxprof.model.vendors import is_claude

if TYPE_CHECKING:
    from ctxprof.agents.launch import Launch


def _folders() -> list[Path]:
    return [home / "session-state" for home in homes("COPILOT_HOME", ".copilot")]


def _home() -> Path:
    return homes("COPILOT_HOME", ".copilot")[0]


def _aim(launch: "Launch") -> None:
    """It takes another address only as a provider of the user's own, for which the model must be named."""
    launch.read(_home() / "mcp-config.json", Path(".mcp.json"))
    chosen = [launch.read_json(_home() / name).get("model") for name in ("settings.json", "config.json")]
    model = next(filter(None, [*launch.values("--model"), os.environ.get("COPILOT_MODEL"), *chosen]), None)
    if not model or model == "auto":
        raise CtxprofError("name the model, which GitHub would choose: ctxprof startup -- copilot --model NAME")
    provider = {
        "BASE_URL": launch.url,
        "API_KEY": launch.key,
        "API_KEY_COMMAND": "",
        "BEARER_TOKEN": "",
        "TRANSPORT": "http",
    }
    if "COPILOT_PROVIDER_TYPE" not in os.environ:
        provider |= {"TYPE": "anthropic"} if is_claude(model) else {"WIRE_API": "responses"}
    launch.environment |= {f"COPILOT_PROVIDER_{name}": value for name, value in provider.items()}
    home = launch.mirror(_home(), "session-state", "session-store.db*", "command-history-state.json", "logs")
    launch.environment |= {"COPILOT_HOME": str(home), "COPILOT_MODEL": model}
    if prompts := launch.values("-p", "--prompt"):
        launch.prompt = prompts[-1]
    else:
        launch.arguments += ["--prompt", launch.prompt]


AGENT = Agent(
    name="copilot-cli",
    title="Copilot CLI",
    stores=(
        SessionStore(_folders, "*/events.jsonl", id_key="sessionId", among=("session-state/*", "events.jsonl*")),
        SessionStore(_folders, "*.jsonl"),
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
    probe=Probe(
        _aim,
        programs="copilot",
        refused="--continue -r --resume --session-id --connect --remote",
        sections=(Section("instructions", r"(?<=^<custom_instruction>\n).*?(?=^</custom_instruction>)"), TAGGED_SKILLS),
        server_of_tool="(github-mcp-server|[^-]+)-",
        drop_skill="Turn it off with /skills",
        unseen="GitHub's own MCP server is seen only if you are logged in.",
    ),
    setup=Setup(_home),
)
