"""Google's Gemini CLI."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ctxprof.agents.agent import Agent
from ctxprof.agents.live import CONTEXT_FILES, TAGGED_HOOKS, TAGGED_SKILLS, Probe, Section, Setup
from ctxprof.agents.remedies import Remedies, Setting, in_characters, quoted
from ctxprof.agents.store import SessionStore, homes

if TYPE_CHECKING:
    from ctxprof.agents.launch import Launch


def _folders() -> list[Path]:
    """The second is where it keeps them under macOS's sandbox."""
    return [home / inside / "tmp" for home in homes("GEMINI_CLI_HOME", ".") for inside in (".gemini", ".cache/.gemini")]


def _project_folder(directory: str) -> str:
    """As older versions name it. Newer ones choose a short name, and write the directory in a file."""
    from hashlib import sha256

    return sha256(os.fsencode(directory)).hexdigest()


_SETTINGS = "~/.gemini/settings.json"


def _home() -> Path:
    return homes("GEMINI_CLI_HOME", ".")[0] / ".gemini"


def _aim(launch: "Launch") -> None:
    """Only a settings file can choose the login, and a Google login goes to an address of its own."""
    settings = launch.read_json(_home() / "settings.json")
    launch.read(Path(".gemini/settings.json"))
    settings.setdefault("security", {}).setdefault("auth", {})["selectedType"] = "gemini-api-key"
    home = launch.mirror(_home().parent, ".gemini/tmp/*/chats", ".gemini/settings.json")
    launch.write_json(home / ".gemini/settings.json", settings)
    launch.environment |= {
        "GEMINI_CLI_HOME": str(home),
        "GOOGLE_GEMINI_BASE_URL": launch.url,
        "GEMINI_API_KEY": launch.key,
    }


AGENT = Agent(
    name="gemini-cli",
    title="Gemini CLI",
    stores=(
        SessionStore(
            _folders,
            "{project}/chats/*",
            id_key="sessionId",
            project_folder=_project_folder,
            project_file=".project_root",
            among=(".gemini/tmp/*", "chats"),
        ),
    ),
    tools={
        "shell": "run_shell_command",
        "read": "read_file",
        "write": "write_file",
        "edit": "replace",
        "search": "search_file_content grep_search google_web_search",
        "list": "list_directory glob",
        "fetch": "read_many_files web_fetch",
        "poll": "read_background_output list_background_processes",
        "delegate": "delegate_to_agent invoke_agent codebase_investigator",
        "plan": "write_todos update_topic",
        "change": "enter_plan_mode exit_plan_mode",
        "unknown": "activate_skill ask_user",
    },
    asking_tools="ask_user exit_plan_mode",
    introductions=("You are Gemini CLI", "interactive CLI agent specializing in software engineering"),
    remedies=Remedies(
        instructions="GEMINI.md",
        compact="/compress",
        start_afresh="/clear",
        settings={
            "cap_shell": Setting(_SETTINGS, '"tools": {"truncateToolOutputThreshold": {}}', in_characters),
            "drop_servers": Setting(_SETTINGS, '"mcp": {"excluded": [{}]}', quoted),
        },
        drop_tools="List them in the server's excludeTools, under mcpServers in settings.json",
        trim_prefix="Trim GEMINI.md, and add unused servers to mcp.excluded in settings.json",
        own_prefix=12_000,
    ),
    probe=Probe(
        _aim,
        programs="gemini gemini-cli",
        refused="-r --resume --session-file -w --worktree",
        sections=(
            CONTEXT_FILES,
            TAGGED_SKILLS,
            TAGGED_HOOKS,
            Section("MCP server", r"^The following are [^\n]+ tool server '(?P<name>[^\n]+)':\n.*?^---\[end of [^\n]+"),
        ),
        server_of_tool="mcp_([^_]+)_",
        drop_skill="Turn it off with /skills disable",
    ),
    setup=Setup(_home, "settings.json", stop_event="AfterAgent"),
)
