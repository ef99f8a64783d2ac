import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.model.session import Place
from ctxprof.readers.content.tools import definitions
from ctxprof.readers.formats.tool_lists import ToolList
from ctxprof.tokens import counter_for
from ctxprof.toolweight import weigh
from ctxprof.toolweight.schema import unused_definitions, without
from tests.helpers import ROOT, prose, run

SHOP = ROOT / "fixtures/tools/shop.json"
KEYWORDS = "$defs $ref properties items enum const anyOf type required description default a".split()  # noqa: SIM905
values = st.recursive(
    st.none() | st.integers(0, 9) | st.sampled_from(["string", "#/$defs/a", prose(150)]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYWORDS), inner, max_size=4),
)
schemas = st.dictionaries(st.sampled_from(KEYWORDS), values, max_size=5)


def listed(*tools):
    named = [{"name": f"tool{index}", **tool} for index, tool in enumerate(tools)]
    return [ToolList("f", definitions(named, Place("f")), [])]


def report(*arguments):
    return json.loads(run("tools", *arguments, "--json").stdout)


@given(st.lists(schemas, max_size=3), st.sampled_from(["claude-sonnet-5", "gpt-5", "gemini-2.5-pro"]))
def test_parts_add_up_for_any_schema(found, model):
    lists = listed(*[{"description": "Does it.", "inputSchema": schema} for schema in found * 2])
    weights = weigh(lists, model)
    assert sum(weights.parts.values()) == weights.tokens == sum(counter_for(model).size_blocks(lists[0].sent))
    assert all(size >= 0 for tool in weights.tools for size in tool.parts.values())


@pytest.mark.parametrize("model", ["claude-sonnet-4-6", "gpt-5"])
@pytest.mark.parametrize(
    ("part", "tool"),
    [
        ("description", {"description": prose(600), "parameters": {"type": "object"}}),
        ("description", {"description": prose(600), "parameters": {}}),
        ("parameter_docs", {"parameters": {"properties": {"a": {"description": prose(600)}}}}),
        ("enums", {"parameters": {"properties": {"a": {"enum": prose(600).split()}}}}),
        ("unused_defs", {"parameters": {"$defs": {"a": {"description": prose(600), "enum": prose(600).split()}}}}),
        ("structure", {"parameters": {"properties": {f"p{index}": {"type": "string"} for index in range(99)}}}),
    ],
)
def test_the_reason_for_a_big_definition_is_found(part, tool, model):
    (weighed,) = weigh(listed(tool), model).tools
    assert weighed.parts[part] > 0.9 * weighed.tokens


@pytest.mark.parametrize(
    ("reference", "unused"),
    [
        ("#/$defs/a", ["c/d"]),
        ("#/$defs/b/items", ["a", "c/d"]),
        ("#/%24defs/c~1d", ["a", "b"]),
        ("#", ["a", "b", "c/d"]),
        ("#anchor", []),
    ],
)
def test_references_are_followed(reference, unused):
    shared = {"a": {"$ref": "#/$defs/b"}, "b": {"items": {"$ref": "#/$defs/b"}}, "c/d": {}}
    assert unused_definitions({"$defs": shared, "properties": {"x": {"$ref": reference}}}) == unused


def test_a_parameter_may_be_named_like_a_keyword():
    schema = {"properties": {"description": {"type": "string", "description": "Text"}}, "default": {"description": 1}}
    assert without(schema, ["description"]) == {**schema, "properties": {"description": {"type": "string"}}}


def test_a_block_in_every_tool_is_reported_once():
    found = report(SHOP)
    (repeat,) = found["repeats"]
    assert (repeat["path"], repeat["copies"], repeat["unused_copies"]) == ("$defs", 4, 2)
    assert {tool["name"]: tool["unused_defs"] for tool in found["tools"]} == {
        "get_order": ["address", "money", "currency"],
        "list_orders": ["address", "money", "currency"],
        "change_address": ["money", "currency"],
        "refund_order": ["address"],
    }


def test_a_repeat_is_found_within_one_tool_and_in_any_key_order():
    piece = {"type": "string", "description": prose(300)}
    (repeat,) = weigh(listed({"parameters": {"properties": {"a": piece, "b": dict(reversed(piece.items()))}}})).repeats
    assert (repeat.path, repeat.copies, len(repeat.tools)) == ("properties.a", 2, 1)


def test_the_preamble_is_counted_once_for_all_servers(tmp_path):
    other = tmp_path / "copy.json"
    other.write_bytes(SHOP.read_bytes())
    one, both = report(SHOP, "--model", "claude-opus-4-7"), report(SHOP, other, "--model", "claude-opus-4-7")
    assert [server["name"] for server in both["servers"]] == ["shop", "copy"]
    assert both["totals"]["request_tokens"] == 2 * one["totals"]["tokens"] + 675


def test_deferred_and_vendor_tools_are_named_but_not_counted():
    tools = [{"name": "later", "input_schema": {}, "defer_loading": True}, {"type": "web_search"}]
    found = json.loads(run("tools", "-", "--json", input=json.dumps(tools)).stdout)
    assert (found["totals"]["tokens"], found["deferred"]["tools"], found["unweighed"]) == (0, ["later"], ["web_search"])
    assert "web_search" in run("tools", "-", input=json.dumps(tools)).stdout


@pytest.mark.parametrize("limit", ["--max-tool-defs", "--max-per-tool"])
def test_a_size_equal_to_its_limit_passes_and_one_more_fails(limit):
    found = report(SHOP)
    size = found["totals"]["tokens"] if limit == "--max-tool-defs" else found["tools"][0]["tokens"]
    passed, failed = run("tools", SHOP, limit, size), run("tools", SHOP, limit, size - 1)
    assert (passed.exit_code, failed.exit_code) == (0, 1)
    assert "PASS" in passed.stdout
    assert f"{size:,} tokens, over {limit[2:]} {size - 1:,}" in failed.stdout
    assert run("tools", SHOP, limit, size - 1, "--json").exit_code == 1


def test_the_limit_can_stand_in_the_settings(tmp_path, monkeypatch):
    (tmp_path / "ctxprof.toml").write_text('max-tool-defs = "1k"')
    monkeypatch.chdir(tmp_path)
    assert (run("tools", SHOP).exit_code, run("tools", SHOP, "--max-tool-defs", "9k").exit_code) == (1, 0)


def test_a_missing_file_is_never_a_pass(tmp_path):
    result = run("tools", SHOP, tmp_path / "missing.json", "--max-tool-defs", "9k")
    assert (result.exit_code, result.stdout) == (2, "")


@pytest.mark.parametrize("flags", [["--json"], ["--max-per-tool", "1"]])
def test_names_are_masked_and_cannot_drive_the_terminal(flags):
    secret = "ghp_" + "a1" * 18
    schema = {"$defs": {secret: {"description": prose(300)}}}
    tools = [{"name": f"::error::\x1b[2J\n{index} {secret}", "inputSchema": schema} for index in range(2)]
    output = run("tools", "-", *flags, input=json.dumps(tools)).stdout
    assert "a1a1" not in output
    assert "\x1b" not in output
    assert not any(line.lstrip().startswith("::") for line in output.splitlines())
