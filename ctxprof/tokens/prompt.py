"""Tool calls and definitions as the model reads them, which is not as the API takes them."""

import json
from typing import Any

from ctxprof.model.session import Block, ToolDefinition
from ctxprof.tokens.families import Family

_NESTED = frozenset((dict, list))
_spaced_json = json.JSONEncoder(ensure_ascii=False).encode
_compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def prompt_text(block: Block, family: Family) -> str:
    try:
        if block.definition and block.definition.schema:  # without one, the text may hold a grammar
            return _definition(block.definition, family)
        if block.call and block.segment == "tool_call":
            return _arguments(block.text, block.call.arguments, family)
    except RecursionError:
        pass  # nested deeper than any API takes: the text as logged is the best guess
    return block.text


def _arguments(text: str, arguments: dict[str, Any], family: Family) -> str:
    """`text` is JSON, free-form input, or "key: value" lines, as the transcript had it."""
    if not arguments or arguments.get("input") == text:
        return text
    if family.vendor != "anthropic":
        return text if text.startswith("{") else _compact_json(arguments)
    if not text.startswith("{") and _NESTED.isdisjoint(map(type, arguments.values())):
        return text
    return "\n".join(
        [f"{key}: {value if type(value) is str else _spaced_json(value)}" for key, value in arguments.items()]
    )


def _definition(tool: ToolDefinition, family: Family) -> str:
    if family.vendor == "openai":
        return _typescript(tool)
    encode = _compact_json if family.vendor == "google" else _spaced_json
    return encode({"description": tool.description, "name": tool.name, "parameters": tool.schema})


def _typescript(tool: ToolDefinition) -> str:
    """OpenAI declares a function as a TypeScript type, which leaves out most JSON Schema keywords."""
    declared = _type(tool.schema)
    parameter = f"_: {declared}" if declared not in ("object", "any") else ""
    text = f"{_comment(tool.description)}type {tool.name} = ({parameter}) => any;\n\n"
    for key in ("$defs", "definitions"):
        if type(shared := tool.schema.get(key)) is dict:
            text += "".join([f"type {name} = {_type(schema)};\n" for name, schema in shared.items()])
    return text


def _type(schema: object) -> str:
    if type(schema) is not dict:
        return "any"
    if type(reference := schema.get("$ref")) is str:
        return reference.rpartition("/")[2]
    if type(values := [schema["const"]] if "const" in schema else schema.get("enum")) is list:
        return " | ".join(map(_compact_json, values))
    if type(properties := schema.get("properties")) is dict and properties:
        listed = schema.get("required")
        required = set(map(str, listed)) if type(listed) is list else set()
        members = [_member(name, value, name in required) for name, value in properties.items()]
        return f"{_comment(schema.get('description'))}{{\n{''.join(members)}}}"
    if type(choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")) is list:
        return " | ".join(map(_type, choices))
    if "items" in schema:
        return _type(schema["items"]) + "[]"
    kind = schema.get("type", "any")
    return " | ".join(map(str, kind if type(kind) is list else [kind]))


def _member(name: str, schema: object, required: bool) -> str:
    details = schema if type(schema) is dict else {}
    comment = "" if details.get("properties") else _comment(details.get("description"))  # an object brings its own
    default = f" // default: {_compact_json(details['default'])}" if "default" in details else ""
    return f"{comment}{name}{'' if required else '?'}: {_type(schema)},{default}\n"


def _comment(text: object) -> str:
    return "".join([f"// {line}\n" for line in text.splitlines()]) if type(text) is str else ""
