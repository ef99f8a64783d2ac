"""Bedrock's streams: binary frames on the wire, and events named by their one key once a client has read them."""

import binascii
import json
import re
from collections import defaultdict
from contextlib import suppress

from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json

# Logs keep the frames as text, which spoils their lengths and checksums but not their headers and payloads.
_FRAME = re.compile(r":event-type\x07\x00.(\w+)[^{]{0,200}", re.DOTALL)
_DECODER = json.JSONDecoder()


def events_of(frames: str) -> list[Json]:
    events = []
    for frame in _FRAME.finditer(frames):
        with suppress(ValueError):
            payload = _DECODER.raw_decode(frames, frame.end())[0]
            if frame[1] == "chunk":  # InvokeModel wraps the model's own events
                events.append(fields.decoded(binascii.a2b_base64(fields.text(payload.get("bytes"))).decode()))
            else:
                events.append({frame[1]: payload})
    return fields.mappings(events)


def assemble(events: list[Json]) -> Json:
    response: Json = {}
    calls: dict[int, Json] = {}
    pieces: defaultdict[int, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for event in events:
        response |= fields.mapping(event.get("messageStop") or event.get("metadata"))
        body = fields.mapping(event.get("contentBlockStart") or event.get("contentBlockDelta"))
        index, delta = fields.count(body.get("contentBlockIndex")), fields.mapping(body.get("delta"))
        if call := fields.mapping(fields.mapping(body.get("start")).get("toolUse")):
            calls[index], delta = call, {"toolUse": {"input": ""}}
        for kind, value in delta.items():
            for key, text in (fields.mapping(value) or {"": value}).items():
                pieces[index][f"{kind}.{key}"].append(fields.text(text))
    content = [
        _part({key: "".join(texts) for key, texts in pieces[at].items()}, calls.get(at)) for at in sorted(pieces)
    ]
    return response | {"output": {"message": {"role": "assistant", "content": content}}}


def _part(texts: dict[str, str], call: Json | None) -> Json:
    if call:
        return {"toolUse": call | {"input": fields.decoded(texts.get("toolUse.input") or "{}")}}
    thought = {key: text for key in ("text", "signature") if (text := texts.get(f"reasoningContent.{key}"))}
    return {"reasoningContent": {"reasoningText": thought}} if thought else {"text": texts.get("text.", "")}
