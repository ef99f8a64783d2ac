"""A whole response as a stream, for a run that asks for one where the recording has none."""

from collections.abc import Iterator

from ctxprof.readers.files.source import Json
from ctxprof.tracing.http.calls import Api
from ctxprof.tracing.recording.values import to_json


def as_events(response: Json, api: Api) -> list[Json]:
    if api == "responses":
        return [event | {"sequence_number": number} for number, event in enumerate(_response(response))]
    return [response] if api == "gemini" else list({"anthropic": _message, "chat": _completion}[api](response))


def _message(message: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, part in enumerate(message["content"]):
        deltas = []
        if part.get("type") == "text":
            deltas, part = [{"type": "text_delta", "text": part.get("text")}], part | {"text": ""}
        elif "input" in part:
            deltas, part = [{"type": "input_json_delta", "partial_json": to_json(part["input"])}], part | {"input": {}}
        yield {"type": "content_block_start", "index": index, "content_block": part}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": message.get("stop_reason")}, "usage": message["usage"]}
    yield {"type": "message_stop"}


def _completion(completion: Json) -> Iterator[Json]:
    chunk = completion | {"object": "chat.completion.chunk", "usage": None}
    for index, choice in enumerate(completion["choices"]):
        delta = dict(choice["message"])
        if delta.get("tool_calls"):
            delta["tool_calls"] = [call | {"index": number} for number, call in enumerate(delta["tool_calls"])]
        yield chunk | {"choices": [{"index": index, "delta": delta, "finish_reason": None}]}
    ends = [
        {"index": index, "delta": {}, "finish_reason": choice.get("finish_reason")}
        for index, choice in enumerate(completion["choices"])
    ]
    yield chunk | {"choices": ends, "usage": completion.get("usage")}


def _response(response: Json) -> Iterator[Json]:
    yield {"type": "response.created", "response": response | {"status": "in_progress", "output": [], "usage": None}}
    for index, item in enumerate(response["output"]):
        yield from (event | {"output_index": index, "item_id": item.get("id")} for event in _item(item))
    yield {"type": f"response.{response.get('status') or 'completed'}", "response": response}


def _item(item: Json) -> Iterator[Json]:
    kind = item.get("type")
    emptied: Json = {"content": []} if kind == "message" else {"arguments": ""} if kind == "function_call" else {}
    yield {"type": "response.output_item.added", "item": item | emptied}
    if kind == "function_call":
        yield {"type": "response.function_call_arguments.delta", "delta": item.get("arguments")}
    elif kind == "message":
        for index, part in enumerate(item["content"]):
            yield {"type": "response.content_part.added", "content_index": index, "part": part | {"text": ""}}
            yield {
                "type": "response.output_text.delta",
                "content_index": index,
                "delta": part.get("text", ""),
                "logprobs": [],
            }
    yield {"type": "response.output_item.done", "item": item}
