"""OpenClaw, which writes pi's format."""

from pathlib import Path

from ctxprof.agents.agent import Agent
from ctxprof.agents.remedies import Remedies
from ctxprof.agents.store import SessionStore, homes


def state_folders() -> list[Path]:
    return homes("OPENCLAW_STATE_DIR", ".openclaw")


def _folders() -> list[Path]:
    return [found for home in state_folders() for found in sorted(home.glob("agents/*/sessions"))]


AGENT = Agent(
    name="openclaw",
    title="OpenClaw",
    stores=(SessionStore(_folders, "*.jsonl", among=("agents/*/sessions", "*.jsonl*")),),
    tools={"poll": "process", "delegate": "sessions_spawn"},
    remedies=Remedies(
        instructions="AGENTS.md",
        compact="/compact",
        start_afresh="/new",
        trim_prefix="See its parts with /context list; trim the workspace's files and the skills that you do not use",
        own_prefix=12_000,
        settings={},
    ),
)
