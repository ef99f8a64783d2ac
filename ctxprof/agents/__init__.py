"""One module for each agent: where it keeps its sessions, its tools, its settings and its limits."""

from importlib import import_module

from ctxprof.agents.agent import Agent
from ctxprof.errors import CtxprofError

# Claude Code is last because other agents put its introduction before their own.
_MODULES = (
    "codex",
    "copilot_cli",
    "gemini_cli",
    "mini_swe_agent",
    "openclaw",
    "opencode",
    "openhands",
    "pi",
    "qwen_code",
    "terminus",
    "claude_code",
)
_ALL: list[Agent] = [import_module(f"{__name__}.{name}").AGENT for name in _MODULES]
AGENTS = {agent.name: agent for agent in _ALL}
TOOL_SEARCHES = {agent.tool_search for agent in _ALL if agent.tool_search}
_UNKNOWN = Agent()


def agent_named(name: str | None) -> Agent:
    return AGENTS.get(name or "", _UNKNOWN)


def runnable_agent(name: str) -> Agent:
    """One that ctxprof can start and be set up in, by its name or its command's."""
    names = {one.name: (one.name, *one.probe.programs.split()) for one in AGENTS.values() if one.probe}
    if found := next((own for own, words in names.items() if name.lower() in words), None):
        return AGENTS[found]
    raise CtxprofError(f"no agent named {name!r}; choose from {', '.join(sorted(names))}")
