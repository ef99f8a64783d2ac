"""OpenCode 1 and 2."""

import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from ctxprof.agents.agent import Agent
from ctxprof.agents.live import TAGGED_SKILLS, Probe, Section, Setup
from ctxprof.agents.remedies import Remedies, Setting, quoted
from ctxprof.agents.store import SessionStore, homes

if TYPE_CHECKING:
    from ctxprof.agents.launch import Launch

_NAMES = "opencode*.db"  # each release channel has its own


def _databases() -> list[Path]:
    """It follows the XDG convention on every system."""
    folder = homes("XDG_DATA_HOME", ".local/share")[0] / "opencode"
    return [folder / chosen for chosen in homes("OPENCODE_DB")] + sorted(folder.glob(_NAMES))


def _home() -> Path:
    return homes("XDG_CONFIG_HOME", ".config")[0] / "opencode"


def _aim(launch: "Launch") -> None:
    """Each provider that it may choose is pointed at the stub. Any more would change which one it does choose."""
    folders = [_home(), *homes("OPENCODE_CONFIG_DIR"), Path(".opencode"), Path.cwd(), *Path.cwd().parents]
    files = [folder / name for folder in folders for name in ("opencode.json", "opencode.jsonc")]
    recent = homes("XDG_STATE_HOME", ".local/state")[0] / "opencode/model.json"
    inline = os.environ.get("OPENCODE_CONFIG_CONTENT", "")
    named = re.findall(
        r'model"\s*:\s*"([^/"]+)/|"providerID"\s*:\s*"([^"]+)"',
        launch.read(*files, *homes("OPENCODE_CONFIG"), recent) + inline,
    )
    providers = [model.partition("/")[0] for model in launch.values("-m", "--model")] + list(map("".join, named))
    settings = launch.parse_json(inline, "OPENCODE_CONFIG_CONTENT")
    for provider in providers or ["opencode"]:
        options = settings.setdefault("provider", {}).setdefault(provider, {}).setdefault("options", {})
        options |= {"baseURL": f"{launch.url}/v1", "apiKey": launch.key}
    launch.environment |= {
        "OPENCODE_CONFIG_CONTENT": json.dumps(settings | {"share": "disabled"}),
        "OPENCODE_AUTH_CONTENT": "{}",  # a login brings an address of its own
        "OPENCODE_DB": str(launch.scratch / "opencode.db"),
    }
    launch.subcommand("run")
    if not launch.values("--title"):  # or it would ask a model for one
        launch.arguments += ["--title", launch.prompt]
    # Version 2 would hand the prompt to its background service, which has none of this.
    if "--standalone" not in launch.arguments and "--standalone" in launch.output_of(
        [*launch.program, "run", "--help"]
    ):
        launch.arguments.append("--standalone")


_AFTER_FILE = r"Instructions from: |<mcp_instructions>|Skills provide specialized|Today's date: "


AGENT = Agent(
    name="opencode",
    title="OpenCode",
    stores=(SessionStore(_databases, _NAMES, among=("share/opencode", _NAMES), layout="database"),),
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
        trim_prefix='Trim AGENTS.md, and set "enabled": false for unused servers under mcp in opencode.json',
        own_prefix=12_000,
    ),
    probe=Probe(
        _aim,
        programs="opencode opencode-ai",
        refused="-c --continue -s --session --attach --server",
        sections=(
            Section("instructions", rf"^Instructions from: (?P<name>[^\n]+)\n.*?(?=^(?:{_AFTER_FILE})|\Z)"),
            Section("MCP server", r'<server name="(?P<name>[^"]+)">.*?</server>'),
            Section("MCP server", r"^- (?!opencode )(?P<name>\S+) \(\d+ tools?\b.*?(?=^- \S+ \(\d+ tool|\n\n|\Z)"),
            TAGGED_SKILLS,
        ),
        more_tools="execute lsp batch invalid plan_enter plan_exit",
        unseen="OpenCode 2 may send it before a server has listed its tools.",
        like_the_main={"general": "task subagent question"},
        drop_skill='Set it to "deny" under permission.skill in opencode.json',
    ),
    setup=Setup(_home),
)
