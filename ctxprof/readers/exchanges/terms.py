"""Settings of a request that change its price, for where the response does not repeat them."""

from ctxprof.model.session import Turn
from ctxprof.readers.content import fields, messages, usage
from ctxprof.readers.files.source import Json

_SETTINGS = ("service_tier", "speed", "inference_geo")
_USUAL_LIFETIMES = ("", "5m", "30m")


def apply(request: Json, turn: Turn) -> None:
    if not (response := turn.reply):
        return
    answered = response | fields.mapping(fields.first(response, "usage", "usageMetadata"))
    asked = [request[key] for key in _SETTINGS if request.get(key) and not answered.get(key)]
    modifiers = tuple([name for value in asked for name in usage.setting(value)])
    for one in turn.billed:
        more = modifiers
        if one.cache_write and one.cache_write_1h is None and not _splits_writes(answered):
            lifetime = _lifetime(request)
            if lifetime == "1h":
                one.cache_write_1h = one.cache_write
            elif lifetime not in _USUAL_LIFETIMES:
                more += (f"ttl-{lifetime}",)
        if more:
            one.modifiers = tuple(dict.fromkeys(one.modifiers + more))


def _splits_writes(logged: Json) -> bool:
    return bool(fields.mapping(logged.get("input_tokens_details")).get("cache_write_tokens_details"))


def _lifetime(request: Json) -> str:
    """That of the last cache marker. Longer lifetimes have to come first, so all before it last as long."""
    parts = fields.mappings(request.get("system"))
    for message in fields.mappings(messages.request_messages(request))[-2:]:
        parts += [*fields.mappings(message.get("content")), message]
    markers = [part.get("cache_control") or part.get("cachePoint") for part in [*parts, request]]
    last = request.get("prompt_cache_options") or next(filter(None, reversed(markers)), None)
    return fields.word(fields.mapping(last).get("ttl"))
