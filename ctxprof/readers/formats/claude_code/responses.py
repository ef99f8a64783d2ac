"""Says which response a line belongs to. That is its `message.id`, unless a gateway gives many responses one id."""

from typing import NamedTuple

from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json

_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class _Line(NamedTuple):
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

    def identify(self, id: str, record: Json, message: Json, *, after_input: bool) -> str:
        """All lines of a response log the same input, so another size after new input is another response."""
        before = self._latest.get(id)
        if before and before.request and before.request == record.get("requestId") and id not in self.reused_ids:
            return id
        usage = fields.mapping(message.get("usage"))
        size = sum([fields.count(usage.get(key)) for key in _INPUT_COUNTS])
        if not size:
            return before.response if before else id
        line = _Line(id, size, record.get("requestId"), bool(message.get("stop_reason")))
        response = self._by_size.get((id, size)) or (before.response if before else id)
        if before and after_input and (id, size) not in self._by_size and not _completes(line, before):
            response = f"{id}:{fields.text(record.get('uuid')) or size}"
            self.reused_ids.add(id)
        self._latest[id], self._by_size[id, size] = _Line(response, *line[1:]), response
        return response


def _completes(line: _Line, before: _Line) -> bool:
    """Whether the line is of the same request. Its final usage may differ from what was logged as the reply began."""
    return line.request == before.request and (bool(line.request) or (line.is_final and not before.is_final))
