"""How each agent is pointed at the stub, and how its request is cut up. The texts are synthetic."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.agents import AGENTS
from ctxprof.agents.launch import Launch
from ctxprof.startup.itemise import itemise
from ctxprof.startup.probe import Capture
from ctxprof.startup.sections import cut

URL = "http://stub.invalid"
SKILLS = "<available_skills>\n<skill>\n<name>pricing</name>\n</skill>\n</available_skills>\n"
RULES = "# Rules\nRound half up.\n"
CONTEXT = f"--- Context from: AGENTS.md ---\n{RULES}--- End of Context from: AGENTS.md ---\n"
TEXTS = {
    "claude-code": f"Contents of AGENTS.md (project):\n\n{RULES}</system-reminder>\n"
    "# MCP Server Instructions\n\n## shop\nFind.\n\nThe following skills are available:\n\n- pricing: Prices.\n\n",
    "codex": f"<INSTRUCTIONS>\n{RULES}\n</INSTRUCTIONS>\n### Available skills\n- pricing: (file: x)\n### Use\n"
    "- Note: no skill\n- mcp__shop: Find.\n",
    "gemini-cli": f"{CONTEXT}{SKILLS}The following are notes by the tool server 'shop':\nFind.\n---[end of it]---\n",
    "qwen-code": f'{CONTEXT}{SKILLS}- "mcp__shop__find": "Find."\n',
    "opencode": f"Instructions from: AGENTS.md\n{RULES}<mcp_instructions>\n"
    f'<server name="shop">Find.</server>\n{SKILLS}- opencode (2 tools)\n- shop (1 tool)\n  - find()\n\n',
    "pi": f'<project_instructions path="AGENTS.md">\n{RULES}</project_instructions>\n{SKILLS}- mcp__shop (1 tool)\n',
    "copilot-cli": f"<skill>\n{SKILLS}</skill>\n<custom_instruction>\n{RULES}\n</custom_instruction>\n",
}


def owners(agent, text="Hello.", tools=(), settings=""):
    tools = [{"name": name, "input_schema": {"type": "object"}} for name in tools]
    request = {
        "model": "claude-opus-4-8",
        "system": text,
        "tools": tools,
        "messages": [{"role": "user", "content": "x"}],
    }
    startup = itemise(Capture(AGENTS[agent], AGENTS[agent].probe, request, settings), exact=False)
    return {(part.origin, part.owner) for part in startup.parts if part.owner}


@pytest.mark.parametrize("agent", TEXTS)
def test_sections(project, agent):
    Path("AGENTS.md").write_text(RULES)
    servers = [("MCP server", "shop")] * (agent != "copilot-cli")
    assert owners(agent, f"Own.\n{TEXTS[agent]}") == {("instructions", "AGENTS.md"), ("skill", "pricing"), *servers}


@given(st.sampled_from(list(TEXTS)), st.data())
def test_no_text_is_counted_twice_or_lost(agent, data):
    lines = data.draw(st.lists(st.sampled_from(TEXTS[agent].splitlines(keepends=True)), max_size=20))
    sections = [one for one in AGENTS[agent].probe.sections if "name" in one.pattern]
    pieces, left = cut("".join(lines), sections, None)
    assert sorted("".join([left, *(one.text for one in pieces)]).replace("\n", "")) == sorted(
        "".join(lines).replace("\n", "")
    )


@pytest.mark.parametrize(
    ("agent", "tool", "owner"),
    [
        ("gemini-cli", "mcp_shop_find_order", ("MCP server", "shop")),
        ("gemini-cli", "mcp_my_db_query", ("MCP server", "my_db")),
        ("opencode", "my_db_run_query", ("MCP server", "my_db")),
        ("opencode", "math_add", ("added tool", "math_add")),
        ("opencode", "apply_patch", None),
        ("copilot-cli", "docs-site-resolve-id", ("MCP server", "docs-site")),
        ("copilot-cli", "github-mcp-server-get_file", ("MCP server", "github-mcp-server")),
        ("copilot-cli", "session_store_sql", None),
    ],
)
def test_a_tool_is_put_with_its_server(agent, tool, owner):
    assert owners(agent, tools=[tool], settings='{"my_db": {}, "docs-site": {}}') == ({owner} if owner else set())


@pytest.fixture
def aim(tmp_path, monkeypatch):
    home = tmp_path / "user"
    for name in ("HOME", "USERPROFILE", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.chdir(tmp_path)

    def aim(agent, *arguments, files, help=""):
        for name, text in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        (scratch := tmp_path / "scratch").mkdir()
        launch = Launch([agent], list(arguments), URL, scratch, lambda command: help)
        AGENTS[agent].probe.aim(launch)
        assert {name: (home / name).read_text() for name in files} == files
        return launch

    return aim


def test_gemini_cli_keeps_its_memory_but_not_its_chats_or_login(aim):
    settings = '{"url": "http://x//y", // mine\n "security": {"auth": {"selectedType": "oauth-personal"}}}'
    files = {".gemini/settings.json": settings, ".gemini/tmp/p/chats/old": "", ".gemini/tmp/p/memory/a.md": "kept"}
    home = Path(aim("gemini-cli", files=files).environment["GEMINI_CLI_HOME"]) / ".gemini"
    written = json.loads((home / "settings.json").read_text())
    assert written == {"url": "http://x//y", "security": {"auth": {"selectedType": "gemini-api-key"}}}
    assert os.listdir(home / "tmp/p") == ["memory"] and not (home / "tmp/p").is_symlink()  # noqa: PTH208


def test_qwen_codes_own_providers_go_to_the_stub(aim):
    settings = '{"modelProviders": {"openai": [{"baseUrl": "http://mine", "envKey": "MY_KEY"}]}}'
    launch = aim("qwen-code", files={".qwen/settings.json": settings})
    assert "http://mine" not in Path(launch.environment["QWEN_HOME"], "settings.json").read_text()
    assert launch.environment["MY_KEY"] == launch.key and "--chat-recording=false" in launch.arguments


def test_codexs_own_providers_go_to_the_stub(aim):
    config = '[model_providers.mine]\nenv_key = "MY_KEY"\n# [model_providers.gone]\n'
    launch = aim("codex", "-c", "model_providers.flag.name='x'", files={"config.toml": config})
    assert launch.arguments[0] == "exec" and "--ephemeral" in launch.arguments
    keys = [word.partition("=")[0] for word in launch.arguments if URL in word]
    assert keys == ["openai_base_url", "model_providers.mine.base_url", "model_providers.flag.base_url"]


@pytest.mark.parametrize("help", ["", "--standalone"])
def test_opencode_runs_apart_from_its_service_and_database(aim, help):
    launch = aim("opencode", "-m", "a/x", files={"opencode/opencode.json": '{"model": "b/y"}'}, help=help)
    assert list(json.loads(launch.environment["OPENCODE_CONFIG_CONTENT"])["provider"]) == ["a", "b"]
    assert Path(launch.environment["OPENCODE_DB"]).parent == launch.scratch
    assert ("--standalone" in launch.arguments) == bool(help)


def test_copilot_cli_has_its_servers_but_not_its_history(aim):
    files = {".copilot/mcp-config.json": "{}", ".copilot/session-store.db": "", ".copilot/session-state/a": ""}
    launch = aim("copilot-cli", "--model=claude-opus-4-8", files=files)
    assert [file.name for file in Path(launch.environment["COPILOT_HOME"]).iterdir()] == ["mcp-config.json"]
