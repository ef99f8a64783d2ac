"""Small builders of requests, responses and spans."""

import json

from ctxprof import readers
from ctxprof.readers.files.source import Source

MODEL = "claude-sonnet-4-6"


def read(records):
    return readers.read(Source("log", value=json.loads(json.dumps(records))))


def user(text):
    return {"role": "user", "content": text}


def says(text):
    return {"role": "assistant", "content": [{"type": "text", "text": text}]}


def uses(id, name="read", **arguments):
    return {"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": name, "input": arguments}]}


def result(id, content):
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": content}]}


def tool(name, **more):
    return {"name": name, "description": f"The {name} tool.", "input_schema": {"type": "object"}, **more}


def pair(history, reply, id=None, response=None, **body):
    """One line of a log of the Anthropic API."""
    usage = {"input_tokens": len(json.dumps(history)), "output_tokens": 5}
    answer = {"id": id, "type": "message", "model": body.get("model", MODEL), "usage": usage, **reply}
    return {
        "request": {"url": "https://api.example/v1/messages", "body": {"model": MODEL, "messages": history, **body}},
        "response": {"status_code": 200, "body": answer | (response or {})},
    }


def run(history, **body):
    """The log of an agent loop that ends with this history."""
    return [pair(history[:n], one, **body) for n, one in enumerate(history) if one["role"] == "assistant"]


def responses_pair(id, items, output, **body):
    answer = {"id": id, "object": "response", "output": output, "usage": {"input_tokens": 50, "output_tokens": 5}}
    return {"request": {"model": "gpt-5", "input": items, **body}, "response": answer}


def item_says(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def window(thread, turn, *segments):
    live = [block for block in thread.blocks if block.start <= turn < block.end]
    return [block.text for block in live if not segments or block.segment in segments]


def shape(session):
    return [len(thread.turns) for thread in session.threads]
