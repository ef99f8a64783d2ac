"""Puts a streamed response back together, as the API would have returned it whole."""

from collections import defaultdict

from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.request_log import bedrock_streams

_ANTHROPIC_DELTAS = ("text", "thinking", "signature", "partial_json", "content")
_CHAT_DELTAS = ("content", "refusal", "reasoning_content", "reasoning")


def events_of(stream: object) -> list[Json]:
    """The events of server-sent text, or of a list in which a proxy has already parsed them."""
    if fields.text(stream).lstrip().startswith("["):  # Gemini streams one array unless asked for events
        stream = fields.decoded(stream)
    if type(stream) is not str:
        stream = fields.mapping(stream).get("stream", stream)
        return [fields.mapping(event.get("data")) or event for event in fields.mappings(stream)]
    events = [fields.decoded(line[5:]) for line in stream.split("\n") if line.startswith("data:")]
    # Without "[DONE]", or a line where the stream was cut.
    return fields.mappings(events) or bedrock_streams.events_of(stream)


def assemble(events: list[Json]) -> Json:
    for event in events:
        kind = fields.text(event.get("type"))
        if kind == "message_start":
            return _message(events)
        if kind.startswith("response."):
            return _response(events)
        if "choices" in event:
            return _completion(events)
        if "candidates" in event or "usageMetadata" in event or "candidates" in fields.mapping(event.get("response")):
            return _generation(events)
        if "messageStart" in event:
            return bedrock_streams.assemble(events)
    return next((event for event in events if event.get("error")), {})


def opening_usage(events: list[Json]) -> Json:
    """What an Anthropic stream says of the request as sent, before any server-side tool has run."""
    start = next((event for event in events if event.get("type") == "message_start"), {})
    return fields.mapping(fields.mapping(start.get("message")).get("usage"))


def _message(events: list[Json]) -> Json:
    message: Json = {}
    parts: dict[int, Json] = {}
    pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
    for event in events:
        kind, index, delta = event.get("type"), fields.count(event.get("index")), fields.mapping(event.get("delta"))
        if kind == "content_block_delta":
            for key in _ANTHROPIC_DELTAS:
                if key in delta:
                    pieces[index, key].append(fields.text(delta[key]))
            if "citation" in delta and index in parts:
                parts[index]["citations"] = [*fields.mappings(parts[index].get("citations")), delta["citation"]]
        elif kind == "content_block_start":
            parts[index] = dict(fields.mapping(event.get("content_block")))
        elif kind == "message_start":
            message = dict(fields.mapping(event.get("message")))
        elif kind == "message_delta":
            # Later counts replace earlier ones: they are running totals.
            usage = fields.mapping(message.get("usage")) | _given(fields.mapping(event.get("usage")))
            message |= delta | _given({"context_management": event.get("context_management")}) | {"usage": usage}
    for (index, key), texts in pieces.items():
        part, text = parts.setdefault(index, {}), "".join(texts)
        if key != "partial_json":
            part[key] = fields.text(part.get(key)) + text
        elif text:
            part["input"] = fields.decoded(text)
    return message | {"content": fields.mappings(message.get("content")) + [parts[index] for index in sorted(parts)]}


def _response(events: list[Json]) -> Json:
    """The last snapshot is the response, except that some servers leave its output out."""
    response: Json = next((event["response"] for event in reversed(events) if type(event.get("response")) is dict), {})
    items = [event.get("item") for event in events if event.get("type") == "response.output_item.done"]
    return response | {"output": response.get("output") or items}


def _completion(events: list[Json]) -> Json:
    completion: Json = {}
    texts: defaultdict[str, list[str]] = defaultdict(list)
    calls: dict[int, Json] = {}
    finish_reason = None
    for event in events:
        completion |= {key: value for key, value in event.items() if value}
        for choice in fields.mappings(event.get("choices")):
            if choice.get("index"):
                continue
            finish_reason = choice.get("finish_reason") or finish_reason
            delta = fields.mapping(choice.get("delta"))
            for key in _CHAT_DELTAS:
                if text := fields.text(delta.get(key)):
                    texts[key].append(text)
            for piece in fields.mappings(delta.get("tool_calls")):
                # Some compatible servers send each call whole, with no index.
                index = fields.count(piece.get("index", len(calls) - (not piece.get("id"))))
                call, function = calls.setdefault(index, {"pieces": []}), fields.mapping(piece.get("function"))
                call["id"], call["name"] = call.get("id") or piece.get("id"), call.get("name") or function.get("name")
                call["pieces"].append(fields.text(function.get("arguments")))
    message: Json = {"role": "assistant", "content": None} | {key: "".join(pieces) for key, pieces in texts.items()}
    if calls:
        message["tool_calls"] = [
            {
                "id": call["id"],
                "type": "function",
                "function": {"name": call["name"], "arguments": "".join(call["pieces"])},
            }
            for call in calls.values()
        ]
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return completion | {"object": "chat.completion", "choices": [choice]}


def _generation(events: list[Json]) -> Json:
    """Gemini's chunks are whole responses, each with the next parts and the usage so far."""
    response: Json = {}
    candidate: Json = {}
    parts: list[tuple[Json, list[str]]] = []
    for event in events:
        chunk = _given(fields.mapping(event.get("response")) or event)
        response |= chunk
        for one in fields.mappings(chunk.get("candidates"))[:1]:
            if one.get("index"):
                continue
            candidate |= _given(one)
            for part in map(_given, fields.mappings(fields.mapping(one.get("content")).get("parts"))):
                last = parts[-1][0] if parts else {}
                if "text" in part and "text" in last and part.get("thought") == last.get("thought"):
                    last |= part
                    parts[-1][1].append(fields.text(part["text"]))
                else:
                    parts.append((part, [fields.text(part.get("text"))]))
    joined = [part | {"text": "".join(texts)} if "text" in part else part for part, texts in parts]
    return response | {"candidates": [candidate | {"content": {"role": "model", "parts": joined}}]}


def _given(values: Json) -> Json:
    return {key: value for key, value in values.items() if value is not None}
