"""What a usage field means. A few counts are spelt in many ways, so this goes by the words of its name."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Count = Literal[
    "input",
    "output",
    "total",
    "fresh",  # the input that is neither read from the cache nor written to it
    "read",
    "write",
    "write_short",
    "write_1h",
    "reasoning",
    "tool_input",  # what the server's own tools gave the model
    "searches",
    "nothing",
]


class FieldMeaning(NamedTuple):
    kind: Count = "nothing"
    modifier: str = ""  # what changes the price if the field is not zero


_WORD = re.compile(r"\d+_?[mh](?![a-z])|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_FILLER = {
    *("token", "tokens", "count", "counts", "detail", "details", "usage", "num", "content", "ephemeral", "ttl"),
    "claude",
}
_SYNONYMS = {
    **dict.fromkeys(("prompt", "request", "in"), "input"),
    "cached": "cache",
    **dict.fromkeys(("completion", "candidates", "response", "out"), "output"),
    **dict.fromkeys(("creation", "writes", "written", "created"), "write"),
    **dict.fromkeys(("thinking", "thoughts", "thought"), "reasoning"),
    **dict.fromkeys(("hit", "reads"), "read"),
}
_PLAIN: dict[frozenset[str], Count] = {
    frozenset({"input"}): "input",
    frozenset({"total", "input"}): "input",
    frozenset({"output"}): "output",
    frozenset({"total", "output"}): "output",
    frozenset({"total"}): "total",
    frozenset({"tool", "use", "input"}): "tool_input",
}
_NO_COUNTS = {"cost", "costs", "price", "usd", "max", "limit", "per", "time", "ms", "duration", "ratio", "rate"}
_ALREADY_COUNTED = {"text", "image", "video", "document", "modality", "prediction", "tool", "fetch", "original"}
_KNOWN = {
    *("input", "output", "total", "cache", "read", "write", "reasoning", "miss", "no", "non", "uncached"),
    *("accepted", "rejected", "server", "use", "web", "requests"),
}
_TIERS = {"priority", "flex"}  # LangChain files counts under the tier's name
_BILLED_UNITS = re.compile(r"token|[._a-z]requests|queries|sources|searches|_calls", re.IGNORECASE)
_NOT_IN_A_NAME = re.compile(r"[^\w.-]")


@lru_cache(maxsize=1024)
def meaning(path: str) -> FieldMeaning:
    """`path` is the field's dotted name within the usage object."""
    spelt = {word.lower().replace("_", "") for word in _WORD.findall(path)}
    words = {_SYNONYMS.get(word, word) for word in spelt - _FILLER}
    if words & _NO_COUNTS or path.endswith(".cache_input"):  # OpenInference leaves open what that one counts
        return FieldMeaning()
    if "audio" in words:
        return FieldMeaning(modifier="audio")
    if {"image", "output"} <= words:
        return FieldMeaning(modifier="image-output")
    if {"web", "search"} <= words:
        return FieldMeaning("searches")
    tier = min(words & _TIERS, default="")
    words -= _TIERS
    if count := _PLAIN.get(frozenset(words)):
        return FieldMeaning(count, tier)
    if (words & _ALREADY_COUNTED and words <= _ALREADY_COUNTED | _KNOWN) or {"tool", "search"} <= words:
        return FieldMeaning()
    if words <= _KNOWN and "reasoning" in words:
        return FieldMeaning("reasoning", tier)
    lifetime = next((word for word in words if word[0].isdigit()), "")
    if words - {lifetime} <= _KNOWN and (found := _cache_meaning(words, lifetime)):
        return FieldMeaning(found.kind, found.modifier or tier)
    if (words and _BILLED_UNITS.search(path)) or "cache" in words:
        return FieldMeaning(modifier="unknown-usage" if _NOT_IN_A_NAME.search(path) else path[-60:])
    return FieldMeaning(modifier=tier)


def _cache_meaning(words: set[str], lifetime: str) -> FieldMeaning | None:
    if lifetime == "1h":
        return FieldMeaning("write_1h")
    if lifetime:
        return FieldMeaning("write_short", "" if lifetime in ("5m", "30m") else f"ttl-{lifetime}")
    if words & {"miss", "no", "non", "uncached"}:
        return FieldMeaning("fresh")
    if "cache" in words:
        return FieldMeaning("write" if "write" in words else "read")
    return None
