"""The pi coding agent."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ctxprof.agents.agent import Agent
from ctxprof.agents.live import TAGGED_SKILLS, Probe, Section, Setup
from ctxprof.agents.remedies import ENVIRONMENT, Remedies, Setting
from ctxprof.agents.store import SessionStore, homes

if TYPE_CHECKING:
    from ctxprof.agents.launch import Launch


def _folders() -> list[Path]:
    return [home / "sessions" for home in homes("PI_CODING_AGENT_DIR", ".pi/agent")]


def _project_folder(directory: str) -> str:
    return "--" + re.sub(r"[/\\:]", "-", re.sub(r"^[/\\]", "", directory)) + "--"


_ID = r"([^_]+)$"


def _home() -> Path:
    return homes("PI_CODING_AGENT_DIR", ".pi/agent")[0]


# No flag or variable sets an address, and only pi knows which provider it has chosen.
_EXTENSION = """export default (pi) => pi.on("session_start", async (_event, { model }) => {
  if (!model) return;
  const baseUrl = process.env.CTXPROF_STUB;
  pi.registerProvider(model.provider, { baseUrl, apiKey: process.env.CTXPROF_KEY });
  await pi.setModel({ ...model, baseUrl });
});
"""


def _aim(launch: "Launch") -> None:
    extension = launch.scratch / "ctxprof.js"
    extension.write_text(_EXTENSION)
    launch.environment |= {"CTXPROF_STUB": launch.url, "CTXPROF_KEY": launch.key}
    launch.arguments += ["--no-session", "--extension", str(extension), "--print"]


AGENT = Agent(
    name="pi",
    title="pi",
    stores=(
        SessionStore(_folders, "{project}/*", id_in_name=_ID, project_folder=_project_folder),
        SessionStore(lambda: homes("PI_CODING_AGENT_SESSION_DIR"), "*", id_in_name=_ID),
    ),
    tools={"shell": "bash", "read": "read", "write": "write", "edit": "edit", "search": "grep", "list": "ls find"},
    introductions=("operating inside pi,", "running inside pi,"),
    remedies=Remedies(
        instructions="AGENTS.md",
        compact="/compact",
        start_afresh="/new",
        settings={
            "lifetime": Setting(ENVIRONMENT, "PI_CACHE_RETENTION={}", {"5m": "short", "1h": "long"}.get),
            "effort": Setting("~/.pi/agent/settings.json", '"defaultThinkingLevel": "{}"'),
        },
        trim_prefix="Trim AGENTS.md, and remove the skills and extensions that you do not use",
        own_prefix=7_000,
    ),
    probe=Probe(
        _aim,
        programs="pi pi-coding-agent",
        refused="-c --continue -r --resume --session --session-id --fork",
        sections=(
            Section("instructions", r'^<project_instructions path="(?P<name>[^\n]+)">.*?^</project_instructions>'),
            Section("MCP server", r"^- mcp__(?P<name>[\w-]+)[^\n]*\n"),
            TAGGED_SKILLS,
        ),
        more_tools="codemode tool_search powershell",
    ),
    setup=Setup(_home),
)
