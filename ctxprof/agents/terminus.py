"""Terminus 2, the agent of Terminal-Bench."""

from ctxprof.agents.agent import Agent

AGENT = Agent(
    name="terminus-2",
    title="Terminus",
    tools={"terminal": "bash_command", "change": "mark_task_complete"},
)
