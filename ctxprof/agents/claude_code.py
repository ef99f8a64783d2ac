"""Claude Code, and Claude Desktop's Cowork, which runs it."""

import json
import re
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING

from ctxprof.agents.agent import Agent
from ctxprof.agents.live import Probe, Section, Setup
from ctxprof.agents.remedies import ENVIRONMENT, Remedies, Setting, in_characters
from ctxprof.agents.store import SessionStore, homes

if TYPE_CHECKING:
    from ctxprof.agents.launch import Launch

_LONGEST_NAME = 200  # a longer one is cut here and gets a hash


def _folders() -> list[Path]:
    return [home / "projects" for home in homes("CLAUDE_CONFIG_DIR", ".claude", ".config/claude")]


def _cowork_folders() -> list[Path]:
    """Each task has a home of its own. The `audit.jsonl` beside that is a copy."""
    data = [Path.home() / "Library/Application Support", *homes("APPDATA"), *homes("XDG_CONFIG_HOME", ".config")]
    tasks = [folder / "Claude" / "local-agent-mode-sessions" for folder in data]
    # A task's other folders hold the user's files, so the search goes no deeper than the homes lie.
    return [
        found for root in tasks for depth in range(5) for found in sorted(root.glob("*/" * depth + ".claude/projects"))
    ]


def _project_folder(directory: str) -> str:
    text = unicodedata.normalize("NFC", directory)
    # JavaScript sees two characters in one beyond U+FFFF.
    name = re.sub("[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", text)
    return name[:_LONGEST_NAME] + ("*" if len(name) > _LONGEST_NAME else "")


_STORE = SessionStore(_folders, "{project}/*", id_in_name=r"^(?!agent-)(.+)", project_folder=_project_folder)


_SETTINGS = "~/.claude/settings.json"
_COMPACTION_BUFFER = 33_000  # it compacts when fewer tokens than this are left


def _home() -> Path:
    return homes("CLAUDE_CONFIG_DIR", ".claude")[0]


def _aim(launch: "Launch") -> None:
    clouds = ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD")
    variables = {f"CLAUDE_CODE_USE_{cloud}": "" for cloud in clouds}
    variables |= {"ANTHROPIC_BASE_URL": launch.url, "ANTHROPIC_API_KEY": launch.key, "ANTHROPIC_AUTH_TOKEN": ""}
    launch.environment |= variables
    launch.arguments += ["--print", "--no-session-persistence"]
    if not launch.values("--settings"):  # `env` in a settings file beats the environment, and this beats that
        launch.arguments += ["--settings", json.dumps({"env": launch.environment})]


_ITEM = r"^- (?P<name>\S+?)(?::\s|$).*?(?=^- \S+?(?::\s|$)|\Z)"
_HOOK = r"\S* hook (?:success|additional context): "
# Its notes are joined into one message, so each ends where another is known to begin.
_NEXT_NOTE = rf"(?=</system-reminder>|\0|^(?:\w+{_HOOK}|# Environment$|The following skills|Today's date is)|\Z)"
_SECTIONS = (
    Section(
        "instructions", r"^Contents of (?P<name>[^\n]+?) \([^\n]+\):\n.*?(?=^Contents of [^\n]+\):$|^</system-r|\Z)"
    ),
    Section("skill", _ITEM, r"^The following skills are available[^\n]*\n\n.*?(?=\n\n|</system-reminder>|\Z)"),
    Section("subagent", _ITEM, r"^Available agent types[^\n]*\n.*?(?=\n\n|</system-reminder>|\Z)"),
    Section("MCP server", r"^mcp__(?P<name>\S+?)__\S+\n"),
    Section(
        "MCP server",
        r"^## (?P<name>\S+)\n.*?(?=^## \S+$|\Z)",
        rf"^# MCP Server Instructions$.*?{_NEXT_NOTE}",
    ),
    Section("hook", rf"^(?P<name>\w+){_HOOK}.*?{_NEXT_NOTE}"),
)


AGENT = Agent(
    name="claude-code",
    title="Claude Code",
    stores=(_STORE, _STORE._replace(folders=_cowork_folders)),
    tools={
        "terminal": "Bash PowerShell",
        "read": "Read NotebookRead",
        "write": "Write",
        "edit": "Edit MultiEdit NotebookEdit",
        "search": "Grep WebSearch",
        "list": "Glob LS CronList",
        "fetch": "WebFetch",
        "poll": "BashOutput TaskOutput AgentOutputTool Monitor",
        "delegate": "Task Agent Workflow",
        "plan": "TodoWrite TaskCreate TaskUpdate",
        "read_plan": "TodoRead TaskList TaskGet",
        "change": "TaskStop KillShell KillBash EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree ScheduleWakeup "
        "CronCreate CronDelete TeamCreate TeamDelete",
        "unknown": "ToolSearch Skill AskUserQuestion",
    },
    asking_tools="AskUserQuestion ExitPlanMode",
    tool_search="ToolSearch",
    marks_added_tools=True,
    introductions=("You are Claude Code, Anthropic's", "built on Anthropic's Claude Agent SDK"),
    windows={
        r"claude-3|claude-\w+-4(?![-.][7-9]\b)": (200_000, 1_000_000),  # these get the large one only when asked
        "claude": (1_000_000, 200_000),
    },
    longest_shell_seconds=600,
    subagents_reset_folder=True,
    remedies=Remedies(
        instructions="CLAUDE.md",
        compact="/compact",
        start_afresh="/clear",
        settings={
            "compact_at": Setting(
                ENVIRONMENT, "CLAUDE_CODE_AUTO_COMPACT_WINDOW={}", lambda size: size + _COMPACTION_BUFFER, "2.1.104"
            ),
            "cap_shell": Setting(ENVIRONMENT, "BASH_MAX_OUTPUT_LENGTH={}", in_characters, preview=1_200),
            "cap_mcp": Setting(ENVIRONMENT, "MAX_MCP_OUTPUT_TOKENS={}", preview=600),
            "lifetime": Setting(_SETTINGS, '"promptCacheTtl": "{}"', since="2.1.243"),
            "subagent_lifetime": Setting(_SETTINGS, '"subagentPromptCacheTtl": "{}"', since="2.1.243"),
            "effort": Setting(_SETTINGS, '"effortLevel": "{}"', since="2.1.76"),
            "drop_servers": Setting(_SETTINGS, '"permissions": {"deny": [{}]}', lambda name: f'"mcp__{name}"'),
            "drop_skills": Setting(
                _SETTINGS, '"skillOverrides": {{}}', lambda name: f'"{name}": "user-invocable-only"', "2.1.129"
            ),
        },
        delegates=True,
        long_wait="one blocking call and a long timeout",
        drop_tools=f"List them in permissions.deny in {_SETTINGS}",
        tool_search="set ENABLE_TOOL_SEARCH=true to load tools on demand",
        trim_prefix="See its parts with /context; turn off unused servers (/mcp) and plugins (/plugin); trim CLAUDE.md",
        own_prefix=25_000,
        start_caching="Unset DISABLE_PROMPT_CACHING, and check that your gateway passes cache_control on",
        hour_means_a_plan=True,
    ),
    probe=Probe(
        _aim,
        programs="claude claude-code",
        refused="-c --continue -r --resume --from-pr --teleport --cloud --bg --desktop --remote-control -w --worktree",
        sections=_SECTIONS,
        unseen="Connectors that come with a claude.ai login are not seen.",
    ),
    setup=Setup(_home, "settings.json", has_status_line=True),
)
