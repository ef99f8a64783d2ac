"""Makes JSON of whatever a user's functions take and return."""

import dataclasses
import json
import math
from collections.abc import Collection, Mapping
from datetime import date, time, timedelta
from enum import Enum
from numbers import Number
from os import PathLike
from types import SimpleNamespace
from typing import Any

_MAX_DEPTH = 100
_TAGS = ("type", "role", "kind")  # they say what an object is, and are often left at their default
_WHOLE_AS_TEXT = (date, time, timedelta, Number, PathLike)


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def plain(value: object) -> Any:
    return Copier().copy(value)


class Copier:
    """Copies values as JSON. `lost` names the types of those that only a description stands for."""

    def __init__(self) -> None:
        self.lost: set[str] = set()
        self._inside: set[int] = set()

    def copy(self, value: Any) -> Any:
        if value is None or type(value) in (str, int, bool):
            return value
        if type(value) is float:
            return value if math.isfinite(value) else str(value)
        if id(value) in self._inside or len(self._inside) > _MAX_DEPTH:
            return self._describe(value, "cycle")
        self._inside.add(id(value))
        try:
            return self._copy_object(value)
        except Exception:  # the object's own code may raise anything
            return self._describe(value, type(value).__name__)
        finally:
            self._inside.remove(id(value))

    def _copy_object(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return self._copy_mapping(value)
        if isinstance(value, list | tuple):
            return [self.copy(one) for one in value]
        if isinstance(value, Enum):
            return self.copy(value.value)
        if isinstance(value, str | int | float):
            return self.copy(json.loads(to_json(value)))
        if isinstance(value, bytes | bytearray):
            return value.decode()
        if isinstance(value, type):  # the class that a reply is parsed into
            schema = value.model_json_schema()  # type: ignore[attr-defined]
            return {"type": "json_schema", "json_schema": {"name": value.__name__, "schema": schema}}
        if hasattr(value, "model_dump"):  # an SDK's object, with the fields that the API sent
            tags = {name: tag for name in _TAGS if isinstance(tag := getattr(value, name, None), str)}
            return self.copy(tags | value.model_dump(mode="json", by_alias=True, exclude_unset=True, warnings=False))
        if dataclasses.is_dataclass(value):
            return {field.name: self.copy(getattr(value, field.name)) for field in dataclasses.fields(value)}
        if isinstance(value, SimpleNamespace):
            return self.copy(vars(value))
        if hasattr(value, "tolist"):  # an array
            return self.copy(value.tolist())
        # A table iterates over its column names. An iterator is no collection, and must not be used up.
        if isinstance(value, Collection) and not hasattr(value, "columns"):
            return [self.copy(one) for one in value]
        if not isinstance(value, _WHOLE_AS_TEXT) and type(value).__name__ != "UUID":
            self.lost.add(type(value).__name__)
        return str(value)

    def _copy_mapping(self, value: Mapping[Any, Any]) -> dict[str, Any]:
        copied = {key if type(key) is str else self._key(key): self.copy(one) for key, one in value.items()}
        if len(copied) < len(value):
            self.lost.add("keys that read alike")
        return copied

    def _key(self, key: object) -> str:
        copied = self.copy(key)
        return copied if type(copied) is str else to_json(copied)

    def _describe(self, value: object, what: str) -> str:
        self.lost.add(what)
        return f"<{type(value).__name__}>"
