"""The system prompt and the tools of one thread, as they change from request to request."""

from collections.abc import Iterable

from ctxprof.agents.agent import Agent
from ctxprof.model.session import Block, CacheCause, Segment
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import fields, messages, tools
from ctxprof.readers.exchanges import agents
from ctxprof.readers.exchanges.exchange import Request

_CAUSES: dict[Segment, CacheCause] = {"tool_definitions": "tools_changed", "system": "system_changed"}  # prompt order


class Prefix:
    def __init__(self, builder: ThreadBuilder) -> None:
        self.agent: Agent | None = None
        self._builder = builder
        self._last: Request | None = None
        self._texts: dict[Segment, list[str]] = {}
        self._loaded: dict[str, list[Block]] = {}

    def update(self, request: Request) -> CacheCause | None:
        """Pin what the request sends, and name the first part that differs from the last request's."""
        last, self._last = self._last, request
        if last and last.tools is request.tools and last.system is request.system and last.leading == request.leading:
            return None
        blocks = messages.tool_blocks(request.tools, request.at) + messages.system_blocks(request.system, request.at)
        for index, message in enumerate(request.leading):
            blocks += messages.message_blocks(
                message.body, fields.inside(request.at, f"{request.list_field}[{index}]"), {}
            )
        self.agent = self.agent or agents.recognise([block for block in blocks if block.segment == "system"])
        self.mark_own_tools(blocks)
        cause = None
        for segment, change in _CAUSES.items():
            pinned = [block for block in blocks if (block.definition is None) == (segment == "system")]
            texts = [block.text for block in pinned]
            self._builder.pin(segment, pinned)
            if last and texts != self._texts[segment]:
                cause = cause or change
            self._texts[segment] = texts
        return cause

    def mark_own_tools(self, blocks: list[Block]) -> None:
        if self.agent:
            agents.mark_own_tools(self.agent, blocks)

    def load_deferred(self, request: Request, references: Iterable[str], *, whole_history: bool) -> None:
        """A deferred tool is in the window, though not in the prefix, while the history holds a reference to it."""
        names = dict.fromkeys(references)
        if whole_history:
            for name in [name for name in self._loaded if name not in names]:
                self._builder.drop(self._loaded.pop(name))
        if names.keys() <= self._loaded.keys():
            return
        for tool in fields.mappings(request.tools.get("tools")):
            name = fields.text(tool.get("name"))
            if tool.get("defer_loading") and name in names and name not in self._loaded:
                blocks = self._loaded[name] = tools.definitions(
                    [tool], fields.inside(request.at, "tools"), deferred=True
                )
                self.mark_own_tools(blocks)
                self._builder.add(blocks)
