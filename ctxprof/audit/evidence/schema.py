"""Checks arguments against a tool's JSON Schema."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import orjson

from ctxprof.privacy import excerpt

_REPORTED = {
    "required": "is missing",
    "additionalProperties": "is not a parameter of the tool",
    "type": "has the wrong type",
    **dict.fromkeys(("enum", "const", "anyOf"), "has none of the allowed values"),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), "is out of range"),
    **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), "has the wrong length"),
}
_FOLLOWED = {*_REPORTED, "$ref", "allOf", "properties", "items"}
_MOST_REFERENCES = 2_000


def breach(arguments: dict[str, Any], schema: dict[str, Any]) -> str | None:
    """The first way in which the arguments break the schema. A schema that is itself broken proves nothing."""
    try:
        return _validate(arguments, orjson.dumps(schema))
    except Exception:  # the library raises all kinds on a malformed schema
        return None


@lru_cache(maxsize=256)  # building one costs far more than a call's check
def _validator(schema: bytes) -> tuple[Any, list[int]]:
    """With the count of the references that it has followed."""
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    followed = [0]

    def counted_reference(*given: Any) -> Iterator[Any]:
        followed[0] += 1
        if followed[0] > _MOST_REFERENCES:  # they can multiply without end
            raise RecursionError
        yield from Draft202012Validator.VALIDATORS["$ref"](*given)

    # Only the keywords that are reported are evaluated: a `pattern` could run for hours.
    keywords = {name: check for name, check in Draft202012Validator.VALIDATORS.items() if name in _FOLLOWED}
    validator = validators.create(Draft202012Validator.META_SCHEMA, keywords | {"$ref": counted_reference})
    return validator(_portable(orjson.loads(schema)), registry=Registry()), followed  # an empty one fetches nothing


def _validate(arguments: dict[str, Any], schema: bytes) -> str | None:
    validator, followed = _validator(schema)
    followed[0] = 0
    for error in validator.iter_errors(arguments):
        path = [str(step) for step in error.absolute_path]
        keyword = str(error.validator)
        if keyword == "required":
            path.append(next(name for name in error.validator_value if name not in error.instance))
        elif keyword == "additionalProperties":
            path.append(next(name for name in error.instance if name not in error.schema.get("properties", ())))
        elif error.instance is None:
            continue  # SDKs send null for an optional parameter that is left out
        return f"{excerpt('.'.join(path), 60) or 'the arguments'} {_REPORTED.get(keyword, 'is not allowed')}"
    return None


def _portable(schema: Any) -> Any:
    """Without what would switch the validator or run a pattern, and with Gemini's type names in lower case."""
    if type(schema) is list:
        return [_portable(item) for item in schema]
    if type(schema) is not dict:
        return schema
    dropped = (
        ("$schema", "patternProperties", "additionalProperties") if "patternProperties" in schema else ("$schema",)
    )
    return {
        key: value.lower() if key == "type" and type(value) is str else _portable(value)
        for key, value in schema.items()
        if key not in dropped
    }
