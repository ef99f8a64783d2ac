"""Finds the request among the arguments of a model call, or the fields of a request body."""

import inspect
import re
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

# What shapes the prompt or its price. Nothing else is kept, so that keys and headers never are.
_SETTINGS = frozenset(
    re.findall(
        r"\w+",
        """model system instructions systemInstruction system_instruction tools functions mcp_servers tool_choice
        toolConfig previous_response_id conversation thread cachedContent response_format output_format output_config
        text generationConfig context_management truncation thinking reasoning reasoning_effort cache_control
        prompt_cache_retention prompt_cache_options service_tier speed inference_geo""",
    )
)
_ALIASES = {"system_prompt": "system", "text_format": "response_format"}
_HISTORY_NAMES = ("messages", "input", "contents", "history", "prompt")
_QUESTION_NAMES = ("input", "prompt", "question", "query", "message", "user_message", "user_input", "task", "text")
_NO_QUESTION = re.compile(r"(?i)key|token|secret|pass|auth|credential|url|model|(?:^|_)id$")
_CREDENTIALS = ("authorization", "authorization_token", "headers", "authConfig")
_PARAMETERS = ("properties", "$defs", "input_examples")  # one of these may well be called `headers`
_LISTS = (list, tuple, deque)


def by_name(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """A call's arguments under their parameters' names; one that has no name goes by its position."""
    try:
        parameters = inspect.signature(function).parameters.values()
        names = [one.name for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]
    except (TypeError, ValueError):  # some built-in functions have no signature
        names = []
    return {names[index] if index < len(names) else str(index): one for index, one in enumerate(args)} | kwargs


def history_of(arguments: Mapping[str, Any]) -> list[Any] | None:
    """The list under a usual name or else the first list, followed by any question. None if there is neither."""
    others = {name: one for name, one in arguments.items() if _ALIASES.get(name, name) not in _SETTINGS}
    questions = [one for name in _QUESTION_NAMES if isinstance(one := arguments.get(name), str)]
    named = [one for name in _HISTORY_NAMES if isinstance(one := arguments.get(name), _LISTS)]
    lists = [one for one in others.values() if isinstance(one, _LISTS)]
    if questions:  # beside a question, a list may well be an option such as `stop`
        lists = [one for one in lists if one and _is_message(one[0])]
    history = next(map(list, named + lists), None)
    if history is None and not questions:
        unnamed = [one for name, one in others.items() if not _NO_QUESTION.search(name)]
        questions = [one for one in unnamed if isinstance(one, str) or _is_message(one)][:1]
        if not questions:
            return None
    return [{"role": "user", "content": one} if isinstance(one, str) else one for one in (history or []) + questions]


def _is_message(value: object) -> bool:
    return isinstance(value, Mapping) and "role" in value


def settings_of(arguments: Mapping[str, Any], copy: Callable[[Any], Any] = lambda json: json) -> dict[str, Any]:
    """What shapes the prompt besides the messages. `copy` makes JSON of a value."""
    given = {_ALIASES.get(name, name): one for name, one in arguments.items()}
    for bundle in (given.get("extra_body"), _gemini_config(given.get("config"))):
        given |= bundle if isinstance(bundle, Mapping) else {}
    if isinstance(given.get("text"), str):  # a question, and not the Responses API's output format
        del given["text"]
    settings = {name: copy(one) for name, one in given.items() if name in _SETTINGS and one}
    return settings | {name: without_credentials(settings[name]) for name in ("tools", "mcp_servers") & settings.keys()}


def _gemini_config(config: object) -> dict[str, Any]:
    found = config if isinstance(config, Mapping) else getattr(config, "__dict__", {})
    return {name: found[name] for name in ("system_instruction", "tools") if found.get(name)}


def without_credentials(tools: Any) -> Any:
    """A remote tool's definition says how to log in to its server."""
    if type(tools) is list:
        return [without_credentials(one) for one in tools]
    if type(tools) is not dict:
        return tools
    kept = {name: one for name, one in tools.items() if name not in _CREDENTIALS}
    return {name: one if name in _PARAMETERS else without_credentials(one) for name, one in kept.items()}
