"""The pi coding agent."""

import re
from pathlib import Path

from ctxprof.agents.agent import Agent
from ctxprof.agents.remedies import ENVIRONMENT, Remedies, Setting
from ctxprof.agents.store import Store, homes


def _folders() -> list[Path]:
    return [home / "sessions" for home in homes("PI_CODING_AGENT_DIR", ".pi/agent")]


def _project_folder(directory: str) -> str:
    return "--" + re.sub(r"[/\\:]", "-", re.sub(r"^[/\\]", "", directory)) + "--"


_ID = r"([^_]+)$"


AGENT = Agent(
    name="pi",
    title="pi",
    stores=(
        Store(_folders, "{project}/*", id_in_name=_ID, project_folder=_project_folder),
        Store(lambda: homes("PI_CODING_AGENT_SESSION_DIR"), "*", id_in_name=_ID),
    ),
    tools={"shell": "bash", "read": "read", "write": "write", "edit": "edit", "search": "grep", "list": "ls find"},
    introductions=("operating inside pi,", "running inside pi,"),
    compaction_buffer=16_384,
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
)
