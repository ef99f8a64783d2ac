"""How to drop a part of the first request."""

from ctxprof.agents import agent_named
from ctxprof.agents.remedies import SettingName
from ctxprof.model.startup import Origin, PartGroup, Startup

_SETTINGS: dict[Origin, SettingName] = {"MCP server": "drop_servers", "skill": "drop_skills"}
_ON_ANY_AGENT: dict[Origin, str] = {
    "MCP server": "Take it out of the settings, or list only the tools that you use",
    "instructions": "Shorten it, or move what few tasks need into a skill",
    "hook": "Make the hook print less, or take it out of the settings",
    "subagent": "If you added it, shorten its description or remove its file",
    "added tool": "Turn off the plugin or extension that adds it",
}


def remedy(startup: Startup, group: PartGroup) -> str:
    """Empty for what the user cannot change."""
    agent = agent_named(startup.agent)
    name = _SETTINGS.get(group.origin)
    if setting := name and agent.remedies.settings.get(name):
        return setting.action(group.owner)
    if group.origin == "skill" and agent.probe:
        return agent.probe.drop_skill
    return _ON_ANY_AGENT.get(group.origin, "")
