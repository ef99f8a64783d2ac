"""Tells a coding agent's requests from those of the user's own program, by how the system prompt opens."""

from ctxprof.agents import AGENTS
from ctxprof.agents.agent import Agent
from ctxprof.model.session import Block

_OPENING = 400  # characters
_FIRST_BLOCKS = 3


def recognise(system: list[Block]) -> Agent | None:
    opening = "\n".join([block.text[:_OPENING] for block in system[:_FIRST_BLOCKS]])
    return next((agent for agent in AGENTS.values() if any(words in opening for words in agent.introductions)), None)


def mark_own_tools(agent: Agent, blocks: list[Block]) -> None:
    for block in blocks:
        if (tool := block.definition) and not tool.server:
            tool.built_in = tool.built_in or agent.marks_added_tools or agent.has_tool(tool.name.lower())
