"""What the address of a request says about it."""

import re
from urllib.parse import unquote

_MODEL_CALL = re.compile(
    r"(?:/messages|/completions|/responses|/compact|/converse(?:-stream)?|/invoke(?:-with-response-stream)?"
    r"|/api/(?:chat|generate)|/v\d/chat|/interactions|:(?:stream)?(?:generateContent|rawPredict))/?$",
    re.IGNORECASE,
)
_NO_WINDOW = re.compile(r"count[-_]?tokens|/input_tokens|tokenize|embed|moderation|rerank|/batches", re.IGNORECASE)
_MODEL = re.compile(r"/models/([^/:]+):|/model/(.+)/(?:converse|invoke)")
_HOST = re.compile(r"\w+://(?:[^/]*@)?([\w.-]+)")


def is_model_call(url: str) -> bool:
    return bool(_MODEL_CALL.search(url.partition("?")[0]))


def has_no_window(url_or_model: str) -> bool:
    """Such requests look like model calls, but nothing is generated from them."""
    return bool(_NO_WINDOW.search(url_or_model.partition("?")[0]))


def model(url: str) -> str | None:
    """Google and Bedrock name the model in the path."""
    found = _MODEL.search(url.partition("?")[0])
    return unquote(found[1] or found[2]) if found else None


def host(url: str) -> str | None:
    found = _HOST.match(url)
    return found[1] if found else None
