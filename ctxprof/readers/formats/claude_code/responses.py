"""Says which response a line belongs to. That is its `message.id`, unless a gateway gives many responses one id."""

from dataclasses import dataclass

from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json

_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


@dataclass(slots=True, eq=False, repr=False)
class _Line:
    response: str
    size: int
    request: object
    is_final: bool


class Responses:
    def __init__(self) -> None:
        self.billed: set[str] = set()  # those that are a turn of some thread
        self.reused_ids: set[str] = set()
        self._latest: dict[str, _Line] = {}  # by id
        self._by_size: dict[tuple[str, int], str] = {}
        self._by_uuid: dict[str, str] = {}  # of lines without usage, which resuming writes again

    def identify(self, id: str, record: Json, message: Json, *, after_input: bool) -> str:
        """All lines of a response log the same input, so another size after new input is another response."""
        before = self._latest.get(id)
        if before and before.request and before.request == record.get("requestId") and id not in self.reused_ids:
            return id
        usage = fields.mapping(message.get("usage"))
        size = sum(map(fields.count, map(usage.get, _INPUT_COUNTS)))
        if not size:
            return self._without_usage(id, record, message, after_input)
        line = self._latest[id] = _Line(id, size, record.get("requestId"), bool(message.get("stop_reason")))
        if before:
            line.response = self._by_size.get((id, size)) or before.response
            if before.size and after_input and (id, size) not in self._by_size and not _completes(line, before):
                line.response = f"{id}:{fields.text(record.get('uuid')) or size}"
                self.reused_ids.add(id)
        self._by_size[id, size] = line.response
        return line.response

    def _without_usage(self, id: str, record: Json, message: Json, after_input: bool) -> str:
        """Only further calls of one response can follow the results of its first ones."""
        uuid, before = fields.text(record.get("uuid")), self._latest.get(id)
        if uuid not in self._by_uuid or not uuid:
            is_call = any(part.get("type") == "tool_use" for part in fields.mappings(message.get("content"))[:1])
            is_new = before and not before.size and after_input and (not is_call or id in self.reused_ids)
            if is_new:
                self.reused_ids.add(id)
            if is_new or not before:
                self._latest[id] = _Line(f"{id}:{uuid}" if before else id, 0, None, False)
            self._by_uuid[uuid] = self._latest[id].response
        return self._by_uuid[uuid]


def _completes(line: _Line, before: _Line) -> bool:
    """Whether the line is of the same request. Its final usage may differ from what was logged as the reply began."""
    return line.request == before.request and (bool(line.request) or (line.is_final and not before.is_final))
