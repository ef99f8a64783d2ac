"""The turn of a response: what it was billed for, on which terms, and what the API says of the cache."""

from typing import Any

from ctxprof.model.session import CacheCause, Turn, Usage
from ctxprof.readers.content import fields, usage

_CACHE_CAUSES: dict[str, CacheCause] = {
    "model_changed": "model_changed",
    "tools_changed": "tools_changed",
    "system_changed": "system_changed",
    "reasoning_effort_changed": "effort_changed",
    **dict.fromkeys(("messages_changed", "input_changed", "context_compacted"), "history_changed"),
}
_OWN_PASSES = ("message", "fallback_message")
# Anthropic bills a refusal that comes before any output by its category.
_FREE_REFUSALS = ("", "cyber", "cryptanalysis", "general_harms")
_BILLED_REFUSALS = ("bio", "frontier_llm", "reasoning_extraction")


def read(turn: Turn, response: dict[str, Any], held: usage.Held | None = None, reasoning_apart: bool = False) -> None:
    """Set the turn's usage and passes from a response, or from a later snapshot of one."""
    _diagnose(turn, response)
    logged = fields.mapping(response.get("usage"))
    apart = reasoning_apart or _counts_thoughts_apart(turn, logged)
    total = usage.read(logged, held, reasoning_apart=apart)
    if tier := response.get("service_tier"):
        total.modifiers = tuple(dict.fromkeys(total.modifiers + usage.setting(tier)))
    iterations, is_sized = fields.mappings(logged.get("iterations")), total.prompt > 0
    if len(iterations) > 1 or (iterations and not is_sized):
        _read_passes(turn, response, iterations, total)
    elif not is_sized:
        return
    elif any(fields.mapping(logged.get("server_tool_use")).values()):
        turn.usage, turn.passes = None, [total]  # a sum of passes that are not listed
    else:
        turn.usage = total
        if response.get("stop_reason") == "refusal" and _is_free(total, response.get("stop_details")):
            turn.passes = [Usage()]


def _counts_thoughts_apart(turn: Turn, logged: dict[str, Any]) -> bool:
    """Google's own counts do. A framework that passes them on gives a total, which says whether it has added them."""
    if "thoughtsTokenCount" in logged or "thoughts_token_count" in logged:
        return True
    return "total_tokens" in logged and "gemini" in (turn.model or "")


def _diagnose(turn: Turn, response: dict[str, Any]) -> None:
    if anthropic := response.get("diagnostics"):
        reason = fields.mapping(fields.mapping(anthropic).get("cache_miss_reason")).get("type")
    elif openai := response.get("prompt_cache_diagnostics"):
        reason = fields.mapping(openai).get("reason")
    else:
        return
    name = fields.text(reason)
    turn.cache_cause = _CACHE_CAUSES.get(name) or ("settings_changed" if name.endswith("_changed") else None)


def _read_passes(turn: Turn, response: dict[str, Any], iterations: list[dict[str, Any]], total: Usage) -> None:
    passes = [usage.read(one, "nothing") for one in iterations]
    if not any(one.prompt for one in passes):
        return
    # Claude Code logs one block a record, so an earlier snapshot may have been the one to show a refusal's category.
    known = {(one.model, one.prompt): one for one in turn.passes}
    parts = fields.mappings(response.get("content"))
    triggers = (part.get("trigger") for part in parts if part.get("type") == "fallback")
    fell_back = any(one.get("type") == "fallback_message" for one in iterations)
    turn.usage, turn.passes = None, []
    for one, logged in zip(passes, iterations, strict=True):
        one.model, one.modifiers = (
            fields.name(logged.get("model")),
            tuple(dict.fromkeys(total.modifiers + one.modifiers)),
        )
        if logged.get("type") in _OWN_PASSES:
            turn.usage = one
        if logged is iterations[-1]:
            free = response.get("stop_reason") == "refusal" and _is_free(one, response.get("stop_details"))
        else:
            declined = fell_back and logged.get("type") == "message"
            free = declined and _is_free(one, next(triggers, None)) and (one.model, one.prompt) not in known
        if not free:
            turn.passes.append(one)
    turn.passes = turn.passes or [Usage()]
    turn.passes[-1].web_searches = total.web_searches
    if fell_back and turn.usage:
        turn.model = turn.usage.model or turn.model  # a stream opens with the name of the model that declined


def _is_free(refused: Usage, details: object) -> bool:
    """A category that is not known here makes the price unknown."""
    category = fields.text(fields.mapping(details).get("category"))
    if refused.output or category in _BILLED_REFUSALS:
        return False
    if category not in _FREE_REFUSALS:
        refused.modifiers += ("refusal",)
    return category in _FREE_REFUSALS
