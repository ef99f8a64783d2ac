"""OpenCode 1 and 2."""

from pathlib import Path

from ctxprof.agents.agent import Agent
from ctxprof.agents.remedies import Remedies, Setting, quoted
from ctxprof.agents.store import Store, homes

_NAMES = "opencode*.db"  # each release channel has its own


def _databases() -> list[Path]:
    """It follows the XDG convention on every system."""
    folder = homes("XDG_DATA_HOME", ".local/share")[0] / "opencode"
    return [folder / chosen for chosen in homes("OPENCODE_DB")] + sorted(folder.glob(_NAMES))


AGENT = Agent(
    name="opencode",
    title="OpenCode",
    stores=(Store(_databases, _NAMES, among=("share/opencode", _NAMES), layout="database"),),
    tools={
        "shell": "bash shell",
        "read": "read",
        "write": "write",
        "edit": "edit multiedit",
        "patch": "patch apply_patch",
        "search": "grep websearch codesearch",
        "list": "glob list",
        "fetch": "webfetch",
        "delegate": "task subagent",
        "plan": "todowrite",
        "read_plan": "todoread",
        "unknown": "question skill",
    },
    asking_tools="question",
    introductions=("You are OpenCode", "You are opencode", "running in OpenCode"),
    remedies=Remedies(
        instructions="AGENTS.md",
        compact="/compact",
        start_afresh="/new",
        settings={"drop_servers": Setting("opencode.json", '"enabled": false for {} under "mcp"', quoted)},
        delegates=True,
        prune="Set compaction.prune to true in opencode.json to clear old tool output",
        trim_prefix='Trim AGENTS.md, and set "enabled": false for unused servers under mcp in opencode.json',
        own_prefix=12_000,
    ),
)
