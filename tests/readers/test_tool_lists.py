import gzip
import json

import pytest

from ctxprof.errors import CtxprofError
from ctxprof.readers.formats.tool_lists import read_tool_list, read_tools
from tests.helpers import CASES, ROOT

SHOP = ROOT / "fixtures/tools/shop.json"
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
NAMED = {"name": "weather", "description": "Look it up."}
MCP = {**NAMED, "inputSchema": SCHEMA, "outputSchema": SCHEMA, "annotations": {"title": "Weather"}}
FORMS = {
    "MCP reply": {"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}},
    "MCP result": {"tools": [MCP]},
    "one tool": MCP,
    "Anthropic": [{**NAMED, "input_schema": SCHEMA}],
    "Chat request": {"messages": [], "tools": [{"type": "function", "function": {**NAMED, "parameters": SCHEMA}}]},
    "Responses": [{"type": "function", **NAMED, "parameters": SCHEMA}],
    "Gemini": [{"functionDeclarations": [{**NAMED, "parameters": SCHEMA}]}],
}


@pytest.fixture
def save(tmp_path):
    def save(*documents):
        path = tmp_path / "forecast.json"
        path.write_text("\n".join(map(json.dumps, documents)))
        return path

    return save


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_definition(save, form):
    (block,) = read_tools(save(FORMS[form]))
    assert json.loads(block.text) == {**NAMED, "parameters": SCHEMA}


def test_a_server_is_named_by_the_tool_or_else_by_the_file(save):
    tools = read_tools(save([MCP, {**MCP, "name": "mcp__maps__route"}, {"name": "own", "input_schema": SCHEMA}]))
    assert [block.definition.server for block in tools] == ["forecast", "maps", None]


def test_pages_are_joined_and_protocol_traffic_is_skipped(save):
    hello = {"jsonrpc": "2.0", "id": 0, "result": {"capabilities": {"tools": {}}}}
    pages = [{"result": {"tools": [{**MCP, "name": name} for name in names]}} for names in ("ab", "bc")]
    assert [block.definition.name for block in read_tools(save(hello, *pages))] == ["a", "b", "c"]


def test_deferred_tools_are_kept_apart(save):
    found = read_tool_list(save([MCP, {**MCP, "name": "later", "defer_loading": True}]))
    assert [[block.definition.name for block in one] for one in (found.sent, found.deferred)] == [
        ["weather"],
        ["later"],
    ]


@pytest.mark.parametrize(
    "encode", [lambda text: text.encode("utf-16"), lambda text: gzip.compress(text.encode("utf-8-sig"))]
)
def test_the_way_it_was_saved_changes_nothing(tmp_path, encode):
    path = tmp_path / "shop.json"
    path.write_bytes(encode(SHOP.read_text().replace("\n", "\r\n")))
    assert [block.text for block in read_tools(path)] == [block.text for block in read_tools(SHOP)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no tool definitions"),
        ('{"tools": []}', "no tool definitions"),
        ('{"tools": [{"title": "nameless"}]}', "no tool definitions"),
        ("name,description", "not valid JSON"),
        ('{"mcpServers": {"shop": {"command": "shop"}}}', "tools/list"),
        ((CASES / "warm-cache.jsonl").read_text(), "no tool definitions"),
        (json.dumps(MCP) + "\n" + json.dumps(MCP)[:30], "incomplete"),
        ('{"name": "deep", "inputSchema": ' + '{"items":' * 400 + "{}" + "}" * 401, "nested too deeply"),
    ],
    ids=range(8),
)
def test_what_is_not_a_whole_tool_list_is_refused(tmp_path, text, cause):
    path = tmp_path / "file.json"
    path.write_text(text)
    with pytest.raises(CtxprofError, match=cause):
        read_tools(path)
