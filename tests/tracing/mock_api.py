"""A loopback server that speaks the four APIs, whole and streamed. It asks for the weather tool, and then answers."""

import json
import threading
import time
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = "It is 21 degrees in Oslo."
ARGUMENTS = {"city": "Oslo"}
OUTPUT = 20  # tokens in each reply
RESULT_MARKS = ('"tool_result"', '"tool_call_id"', '"function_call_output"', '"functionResponse"')


def pieces(text):
    return [text[start : start + 7] for start in range(0, len(text), 7)]


def anthropic_reply(size, call, text, cut):
    use = {"type": "tool_use", "id": call, "name": "weather", "input": ARGUMENTS}
    return {
        "type": "message",
        "role": "assistant",
        "content": [use if call else {"type": "text", "text": text}],
        "stop_reason": "max_tokens" if cut else "tool_use" if call else "end_turn",
        "usage": {"input_tokens": size, "output_tokens": OUTPUT},
    }


def anthropic_events(reply):
    (part,) = reply["content"]
    usage = reply["usage"] | {"output_tokens": 1}
    yield {"type": "message_start", "message": reply | {"content": [], "stop_reason": None, "usage": usage}}
    if part["type"] == "text":
        opening, deltas = {"text": ""}, [{"type": "text_delta", "text": one} for one in pieces(part["text"])]
    else:
        opening = {"input": {}}
        deltas = [{"type": "input_json_delta", "partial_json": one} for one in pieces(json.dumps(part["input"]))]
    yield {"type": "content_block_start", "index": 0, "content_block": part | opening}
    yield from ({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reply["stop_reason"]}, "usage": {"output_tokens": OUTPUT}}
    yield {"type": "message_stop"}


def chat_reply(size, call, text, cut):
    use = {"type": "function", "id": call, "function": {"name": "weather", "arguments": json.dumps(ARGUMENTS)}}
    message = {"role": "assistant"} | ({"content": None, "tool_calls": [use]} if call else {"content": text})
    reason = "length" if cut else "tool_calls" if call else "stop"
    return {
        "object": "chat.completion",
        "created": 1,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": size, "completion_tokens": OUTPUT, "total_tokens": size + OUTPUT},
    }


def chat_events(reply):
    (choice,) = reply["choices"]
    deltas = [{"role": "assistant"}] + [{"content": one} for one in pieces(choice["message"]["content"] or "")]
    for use in choice["message"].get("tool_calls", ()):
        deltas.append({"tool_calls": [use | {"index": 0, "function": {"name": "weather", "arguments": ""}}]})
        for one in pieces(use["function"]["arguments"]):
            deltas.append({"tool_calls": [{"index": 0, "function": {"arguments": one}}]})
    chunk = reply | {"object": "chat.completion.chunk", "usage": None}
    yield from (chunk | {"choices": [{"index": 0, "delta": delta}]} for delta in deltas)
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield chunk | {"choices": [], "usage": reply["usage"]}


def responses_reply(size, call, text, cut):
    use = {"type": "function_call", "id": f"f{call}", "call_id": call, "name": "weather"}
    said = {"type": "message", "id": "m1", "role": "assistant", "status": "completed"}
    part = {"type": "output_text", "text": text, "annotations": []}
    return {
        "object": "response",
        "created_at": 1,
        "status": "incomplete" if cut else "completed",
        "output": [use | {"arguments": json.dumps(ARGUMENTS)} if call else said | {"content": [part]}],
        "usage": {
            "input_tokens": size,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": OUTPUT,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": size + OUTPUT,
        },
    }


def responses_events(reply):
    (item,) = reply["output"]
    at = {"output_index": 0, "item_id": item["id"], "content_index": 0, "sequence_number": 0}
    yield {"type": "response.created", "response": reply | {"status": "in_progress", "output": [], "usage": None}}
    if item["type"] == "message":
        yield at | {"type": "response.output_item.added", "item": item | {"content": []}}
        yield at | {"type": "response.content_part.added", "part": item["content"][0] | {"text": ""}}
        for one in pieces(item["content"][0]["text"]):
            yield at | {"type": "response.output_text.delta", "delta": one, "logprobs": []}
    else:
        yield at | {"type": "response.output_item.added", "item": item | {"arguments": ""}}
        for one in pieces(item["arguments"]):
            yield at | {"type": "response.function_call_arguments.delta", "delta": one}
    yield at | {"type": "response.output_item.done", "item": item}
    yield {"type": f"response.{reply['status']}", "response": reply}


def gemini_reply(size, call, text, cut):
    part = {"functionCall": {"name": "weather", "args": ARGUMENTS}} if call else {"text": text}
    content = {"role": "model", "parts": [part]}
    return {
        "candidates": [{"index": 0, "content": content, "finishReason": "MAX_TOKENS" if cut else "STOP"}],
        "usageMetadata": {"promptTokenCount": size, "candidatesTokenCount": OUTPUT, "totalTokenCount": size + OUTPUT},
    }


def gemini_events(reply):
    (candidate,) = reply["candidates"]
    (part,) = candidate["content"]["parts"]
    *earlier, last = [{"text": one} for one in pieces(part["text"])] if "text" in part else [part]
    names = {key: reply[key] for key in ("responseId", "modelVersion")}
    yield from (names | {"candidates": [{"index": 0, "content": {"role": "model", "parts": [one]}}]} for one in earlier)
    yield reply | {"candidates": [candidate | {"content": {"role": "model", "parts": [last]}}]}


APIS = {
    "messages": (anthropic_reply, anthropic_events),
    "completions": (chat_reply, chat_events),
    "responses": (responses_reply, responses_events),
    "generateContent": (gemini_reply, gemini_events),
    "streamGenerateContent": (gemini_reply, gemini_events),
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server, sent = self.server, self.rfile.read(int(self.headers["Content-Length"])).decode()
        name = self.path.partition("?")[0].replace(":", "/").rpartition("/")[2]
        if name not in APIS:
            return self.send(200, "application/json", [json.dumps({"other": len(sent)})])
        body = json.loads(sent)
        server.requests.append(body)
        time.sleep(server.delay)
        if server.errors:
            status, message = server.errors.pop(0)
            return self.send(status, "application/json", [json.dumps({"error": {"code": status, "message": message}})])
        reply = self.reply(name, sent, body)
        if not body.get("stream") and name != "streamGenerateContent":
            return self.send(200, "application/json", [json.dumps(reply)])
        events = [
            f"event: {one.get('type')}\n" * ("type" in one) + f"data: {json.dumps(one)}\n\n"
            for one in APIS[name][1](reply)
        ]
        return self.send(200, "text/event-stream", events + ["data: [DONE]\n\n"] * (name == "completions"))

    def reply(self, name, sent, body):
        server = self.server
        results = sum(map(sent.count, RESULT_MARKS))
        call = f"call_{results + 1}" if body.get("tools") and results < server.steps - 1 else None
        with server.lock:
            held = server.stored.get(body.get("previous_response_id"), 0)
            size = 300 + len(sent) // 4 + held
            id = f"reply_{len(server.sizes)}"
            server.sizes.append(size)
            server.stored[id] = held + len(json.dumps(body.get("input"))) // 4 + OUTPUT
        reply = APIS[name][0](size, call, server.answer(body), server.cut)
        if "contents" in body:
            return reply | {"responseId": id, "modelVersion": self.path.partition("models/")[2].partition(":")[0]}
        echo = {key: body.get(key) for key in ("instructions", "tools")} if name == "responses" else {}
        return reply | echo | {"id": id, "model": body["model"]}

    def send(self, status, kind, chunks):
        packer = zlib.compressobj(wbits=31) if self.server.gzip else None
        self.send_response(status)
        headers = {"Content-Type": kind, "Transfer-Encoding": "chunked", "retry-after-ms": "1"}
        for name, value in (headers | ({"Content-Encoding": "gzip"} if packer else {})).items():
            self.send_header(name, value)
        self.end_headers()
        for number, chunk in enumerate(map(str.encode, chunks), 1):
            self.write(packer.compress(chunk) + packer.flush(zlib.Z_SYNC_FLUSH) if packer else chunk)
            if number == self.server.pause_after:
                self.server.waited_in_vain = not self.server.go_on.wait(20)
            if number == self.server.hang_up_after:
                self.close_connection = True
                return
        if packer:
            self.write(packer.flush())
        self.write(b"")

    def write(self, data):
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64
    steps = 2  # requests until it answers
    delay = 0
    gzip = cut = waited_in_vain = False
    pause_after = hang_up_after = None  # the number of an event

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.sizes, self.stored = [], [], {}
        self.errors = []  # the status and message with which to turn down the next requests
        self.lock, self.go_on = threading.Lock(), threading.Event()

    def answer(self, body):
        return ANSWER

    def handle_error(self, *_):
        pass  # a client that stops reading


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.go_on.set()
            server.shutdown()
