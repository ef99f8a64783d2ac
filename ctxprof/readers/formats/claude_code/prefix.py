"""The system prompt and tool definitions, which recent versions log."""

from ctxprof.model.session import Block, Place
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import anthropic, fields, tools
from ctxprof.readers.files.source import Json

_CACHE_MARKER = "__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__"


class ClaudePrefix:
    def __init__(self, builder: ThreadBuilder) -> None:
        self._builder = builder
        self._shape: Json | None = None
        self._tools_awaited_since: int | None = None
        self._deferred: dict[str, Block] = {}
        self._asked_for: list[str] = []

    def use_shape(self, shape: Json, at: Place) -> None:
        """The request log says what one request sent, so it wins over any snapshot."""
        if shape is not self._shape:
            self._shape = shape
            self._builder.pin("system", anthropic.message_blocks("system", shape.get("system"), at, {}, "shape.system"))
            self._builder.pin("tool_definitions", tools.definitions(shape.get("tools"), at, agents_own=True))
            self.note_deferred([one for one in fields.mappings(shape.get("tools")) if one.get("defer_loading")], at)

    def use_snapshot(self, snapshot: Json, at: Place) -> None:
        if self._shape is not None:
            return
        prompt = snapshot.get("systemPrompt")
        parts = [snapshot.get("cliPrefix"), *(prompt if type(prompt) is list else [prompt])]
        texts = [part for part in parts if fields.name(part) and part != _CACHE_MARKER]
        self._builder.pin("system", anthropic.message_blocks("system", texts, at, {}, "attachment.systemPrompt"))
        if "tools" not in snapshot:
            # The list is written only after the first response, which was sent it too.
            if self._tools_awaited_since is None:
                self._tools_awaited_since = len(self._builder.thread.turns)
            return
        listed = [_api_form(tool) for tool in fields.mappings(snapshot["tools"])]
        self._builder.pin("tool_definitions", tools.definitions(listed, at, agents_own=True), self._tools_awaited_since)
        self._tools_awaited_since = None

    def note_deferred(self, entries: object, at: Place) -> None:
        for block in tools.definitions(entries, at, agents_own=True, deferred=True):
            if block.definition:
                self._deferred.setdefault(block.definition.name, block)

    def note_loaded(self, content: object) -> None:
        """A tool search's result holds only references, which the API expands."""
        for result in fields.mappings(content):
            self._asked_for += [fields.text(part.get("tool_name")) for part in fields.mappings(result.get("content"))]

    def add_loaded_tools(self) -> None:
        if self._asked_for:
            blocks = [self._deferred[name] for name in dict.fromkeys(self._asked_for) if name in self._deferred]
            live = {block.definition.name for block in self._builder.history() if block.definition} if blocks else ()
            self._builder.restore(block for block in blocks if block.definition and block.definition.name not in live)
            self._asked_for = []


def _api_form(tool: Json) -> Json:
    schema = fields.mapping(tool.get("schema"))
    return schema if "name" in schema else {**tool, "input_schema": schema}
