"""One module for each agent: where it keeps its sessions, its tools, its settings and its limits."""

from ctxprof.agents import (
    claude_code,
    codex,
    copilot_cli,
    gemini_cli,
    mini_swe_agent,
    openclaw,
    opencode,
    openhands,
    pi,
    qwen_code,
    terminus,
)
from ctxprof.agents.agent import Agent

# Claude Code is last because other agents put its introduction before their own.
_MODULES = (
    codex,
    copilot_cli,
    gemini_cli,
    mini_swe_agent,
    openclaw,
    opencode,
    openhands,
    pi,
    qwen_code,
    terminus,
    claude_code,
)
AGENTS: dict[str, Agent] = {module.AGENT.name: module.AGENT for module in _MODULES}
_UNKNOWN = Agent()


def agent_named(name: str | None) -> Agent:
    return AGENTS.get(name or "", _UNKNOWN)
