"""mini-swe-agent."""

from ctxprof.agents.agent import Agent

AGENT = Agent(name="mini-swe-agent", title="mini-swe-agent", tools={"shell": "bash"}, only_submits=True)
