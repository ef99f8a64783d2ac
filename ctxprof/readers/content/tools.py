"""Tool definitions in the Anthropic, OpenAI, Gemini, Bedrock and MCP forms."""

from collections.abc import Iterator
from typing import Any

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Place, ToolDefinition, mcp_server
from ctxprof.readers.content import fields

_SCHEMA_KEYS = ("input_schema", "inputSchema", "parameters", "parametersJsonSchema", "parameters_json_schema")


def definitions(tools: object, at: Place, *, agents_own: bool = False, deferred: bool = False) -> list[Block]:
    """One block a tool. With `agents_own`, all but MCP tools are a coding agent's built-in ones.

    Tools marked for deferred loading are not in the prompt until found, and are left out unless `deferred` is set.
    """
    blocks = []
    for tool in _flatten(tools):
        if tool.get("defer_loading") and not deferred:
            continue
        schema = next((tool[key] for key in _SCHEMA_KEYS if type(tool.get(key)) is dict), None)
        name = fields.text(tool.get("name")) or fields.text(tool.get("type"))
        if not name:
            continue
        server = mcp_server(name)
        run_by_vendor = schema is None and tool.get("type") not in (None, "function", "custom")
        definition = ToolDefinition(
            name,
            fields.text(tool.get("description")),
            schema or {},
            run_by_vendor or (agents_own and not server),
            server,
        )
        # Clients pass on only these three, whatever else a server lists.
        sent = {"name": name, "description": definition.description, "parameters": schema or tool.get("format") or {}}
        label, subject = (f"MCP {server}", name) if server else (name, "")
        blocks.append(
            Block("tool_definitions", fields.as_text(sent), at, Kind.TOOL, subject, label, definition=definition)
        )
    return blocks


def _flatten(tools: object) -> Iterator[dict[str, Any]]:
    for tool in fields.mappings(tools):
        if group := tool.get("functionDeclarations") or tool.get("function_declarations") or tool.get("tools"):
            yield from _flatten(group)
        elif spec := fields.mapping(tool.get("toolSpec")):
            yield spec | {"inputSchema": fields.mapping(spec.get("inputSchema")).get("json")}
        else:
            yield fields.mapping(tool.get("function")) or fields.mapping(tool.get("custom")) or tool
