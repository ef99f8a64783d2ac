"""Files that list tools: an MCP `tools/list` reply, a request body, or a bare array of definitions."""

from pathlib import Path

from ctxprof.errors import CtxprofError
from ctxprof.model.session import Block, Place
from ctxprof.model.tool_weights import ToolList
from ctxprof.readers.content import fields
from ctxprof.readers.content.dialects import bodies
from ctxprof.readers.content.tools import definitions
from ctxprof.readers.files import peek
from ctxprof.readers.files.source import WRONG_SHAPE, Json, Source

# An array is taken for tools when an element has one of these. Transcript records have none.
_DEFINITION_KEYS = frozenset(
    (
        "input_schema",
        "inputSchema",
        "parameters",
        "function",
        "functionDeclarations",
        "function_declarations",
        "toolSpec",
    )
)
_FILE_SUFFIXES = (".json", ".jsonl", ".tools")


def read_tools(path: str | Path) -> list[Block]:
    """One block for each definition that a request with this list would carry."""
    return read_tool_list(path).sent


def read_tool_list(path: str | Path) -> ToolList:
    source = Source.open(path)
    sent: dict[str, Block] = {}  # by name: a log repeats its list in every request
    deferred: dict[str, Block] = {}
    for at, tool in _entries(source):
        try:
            in_prompt = {block.text for block in definitions([tool], at)}
        except WRONG_SHAPE as error:
            raise CtxprofError(f"{source.name}: a tool's schema is nested too deeply to be read") from error
        for block in definitions([tool], at, deferred=True):
            assert block.definition
            if "inputSchema" in tool and not block.definition.server:
                block.definition.server = _server_name(source)
                block.name, block.subject = f"MCP {block.definition.server}", block.definition.name
            (sent if block.text in in_prompt else deferred)[block.definition.name] = block
    if not sent and not deferred:
        raise CtxprofError(f"{source.name}: {_why_no_tools(source)}")
    return ToolList(source.name, list(sent.values()), list(deferred.values()))


def _entries(source: Source) -> list[tuple[Place, Json]]:
    lists: list[tuple[Place, list[Json]]] = []
    loose: list[tuple[Place, Json]] = []

    def take(record: Json, at: Place) -> None:
        tools = (fields.mapping(record.get("result")) or bodies.request(record)).get("tools")
        if type(tools) is list and all(type(tool) is dict for tool in tools):
            lists.append((at, tools))
        else:
            loose.append((at, record))

    source.feed(take)
    if not lists and not any(_DEFINITION_KEYS & record.keys() for _, record in loose):
        return []
    if damaged := next((one for one in source.diagnostics if one.lost or one.kind == "torn"), None):
        raise CtxprofError(f"{source.name}: the tool list is incomplete: {damaged.text}")
    listed = [(at._replace(field=f"tools[{index}]"), tool) for at, tools in lists for index, tool in enumerate(tools)]
    # Beside a list, the other records are protocol traffic, unless they are definitions themselves.
    return listed + [(at, record) for at, record in loose if not lists or _DEFINITION_KEYS & record.keys()]


def _why_no_tools(source: Source) -> str:
    if not source.head:
        return "not valid JSON" if source.diagnostics else "no tool definitions"
    if "mcpServers" in source.head[0]:
        return "this configures MCP servers but does not list their tools; save a server's tools/list reply"
    return "no tool definitions in the MCP, Anthropic, OpenAI, Gemini or Bedrock form"


def _server_name(source: Source) -> str:
    """A `tools/list` reply does not name its server, so the file does."""
    name = peek.plain_name(source.path.name) if source.path else "stdin"
    for suffix in _FILE_SUFFIXES:
        name = name.removesuffix(suffix) or name
    return name
