"""What a user's own `call_model` returned, in the shape of an API response."""

from typing import Any

from ctxprof.model.session import Block, Place, Turn, Usage
from ctxprof.readers.content import fields, messages
from ctxprof.readers.content.blocks import Calls
from ctxprof.readers.files.source import Json


def as_response(reply: Any, step: int) -> Json:
    """A reply may be a response, a message, its content, text, `{"tool": ..., "args": ...}` or `{"text": ...}`."""
    if type(reply) is not dict:
        return {"role": "assistant", "content": reply if type(reply) is list else fields.as_text(reply)}
    if any(key in reply for key in ("choices", "content", "tool_calls")) or messages.is_response(reply):
        return next(iter(messages.native(reply)), reply)  # a framework's message has its usage under other names
    text = next((fields.as_text(reply[key]) for key in ("text", "answer", "final") if key in reply), "")
    response = {key: reply[key] for key in ("model", "usage") if key in reply}
    if name := fields.name(reply.get("tool")):
        call = {"id": f"step-{step}", "name": name, "arguments": reply.get("args", reply.get("arguments"))}
        return response | {"role": "assistant", "content": text, "tool_calls": [call]}
    return response | {"role": "assistant", "content": text or fields.as_text(reply)}


def logged_turn(record: Json, step: int, at: Place, calls: Calls) -> tuple[Turn, list[Block]]:
    """The turn of a hand-made line, which has its `reply` and its token counts side by side."""
    at = at._replace(field="reply")
    response = as_response(record.get("reply"), step)
    output = [
        block for one in messages.response_messages(response) for block in messages.message_blocks(one, at, calls)
    ]
    turn = messages.response_turn(response, at)
    turn.model = turn.model or fields.name(record.get("model"))
    if not turn.billed and (sent := fields.count(record.get("input_tokens") or record.get("tokens_in"))):
        turn.usage = Usage(fresh=sent, output=fields.count(record.get("output_tokens") or record.get("tokens_out")))
    return turn, output
