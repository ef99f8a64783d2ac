"""OpenHands."""

from ctxprof.agents.agent import Agent

AGENT = Agent(
    name="openhands",
    title="OpenHands",
    tools={
        "terminal": "execute_bash terminal",
        "editor": "str_replace_editor file_editor",
        "plan": "task_tracker",
        "delegate": "delegate",
        "unknown": "browser execute_ipython_cell finish think",
    },
    introductions=("You are OpenHands agent",),
)
