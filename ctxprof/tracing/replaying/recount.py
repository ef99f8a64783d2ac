"""By how many tokens a replayed request differs from the recorded one, so that a budget test sees the change.

Only the difference is estimated. What is unchanged keeps its reported size, and a small edit stays a small change.
"""

from collections.abc import Callable
from typing import Any

from ctxprof.model.session import Block, Place
from ctxprof.privacy import mask_json
from ctxprof.readers.content import fields, messages
from ctxprof.tracing.recording.values import to_json
from ctxprof.tracing.replaying.script import ReplayStep

_NOWHERE = Place("")


class Recounter:
    def __init__(self) -> None:
        self._sizes: dict[tuple[str | None, str], int] = {}
        self._held_by_server: dict[str | None, int] = {}  # the difference in the history behind each response's id

    def difference(
        self, step: ReplayStep, settings: dict[str, Any], history: list[Any], *, whole: bool
    ) -> dict[str, Any]:
        """The `replayed` field of a reply line: empty if nothing changed, and `added: None` if it cannot be told."""
        attempt = step.attempt
        if not whole:
            return {} if _is_the_window(step, settings, history) else {"added": None}
        asked, was_asked = fields.name(settings.get("model")), attempt.settings.get("model")
        other_model = {"model": asked} if asked and was_asked and asked != was_asked else {}
        new, old = other_model.get("model", step.model), step.model
        in_history = self._held_by_server.get(_follows(settings), 0)
        in_history += self._of_history(history, new) - self._of_history(attempt.history[: attempt.length], old)
        if attempt.turn and attempt.turn.id:
            self._held_by_server[attempt.turn.id] = in_history
        added = in_history + self._size(settings, new, _prefix) - self._size(attempt.settings, old, _prefix)
        return {"added": added} | other_model if added or other_model else {}

    def _of_history(self, history: list[Any], model: str) -> int:
        return sum(self._size(message, model, _message) for message in history)

    def _size(self, value: Any, model: str, decode: Callable[[Any], list[Block]]) -> int:
        from ctxprof.tokens import counter_for

        key = (model, to_json(value))
        if key not in self._sizes:
            counter, blocks = counter_for(model or None, False), decode(mask_json(value))
            preamble = counter.tool_preamble * any(block.definition for block in blocks)
            self._sizes[key] = sum(counter.size_blocks(blocks)) + preamble
        return self._sizes[key]


def _follows(settings: dict[str, Any]) -> str | None:
    return fields.name(
        settings.get("previous_response_id") or fields.mapping(settings.get("thread")).get("previous_message_id")
    )


def _prefix(settings: dict[str, Any]) -> list[Block]:
    return messages.tool_blocks(settings, _NOWHERE) + messages.system_blocks(settings, _NOWHERE)


def _message(logged: object) -> list[Block]:
    return [block for one in messages.native(logged) for block in messages.message_blocks(one, _NOWHERE, {})]


def _is_the_window(step: ReplayStep, settings: dict[str, Any], history: list[Any]) -> bool:
    """For a transcript that does not keep its requests as they were sent."""
    sent = _prefix(settings) + [block for message in history for block in _message(message)]
    window = step.thread.window(step.index) if step.thread else []
    return sorted(block.text for block in sent) == sorted(block.text for block in window)
