"""Masks a line of a trace. A stream sends text in pieces, and no piece of a credential looks like one."""

from collections.abc import Hashable, Iterator
from typing import Any

from ctxprof.privacy import mask_json

_TEXTS = ("text", "content", "delta", "thinking", "partial_json", "arguments", "reasoning", "reasoning_content")
_POSITIONS = ("index", "output_index", "content_index", "summary_index", "type", "thought")


def masked(line: dict[str, Any]) -> dict[str, Any]:
    copied: dict[str, Any] = mask_json(line)
    if "events" in line:
        _mask_across_events(line["events"], copied["events"])
    return copied


def _mask_across_events(events: list[Any], copies: list[Any]) -> None:
    """A text that holds a credential goes whole, and masked, in its first piece."""
    texts: dict[Hashable, list[tuple[str, dict[str, Any], str]]] = {}
    for place, piece, holder, key in _pieces(events, copies, ()):
        texts.setdefault(place, []).append((piece, holder, key))
    for pieces in texts.values():
        whole = "".join([piece for piece, _, _ in pieces])
        if len(pieces) > 1 and (rest := mask_json(whole)) != whole:
            for _, holder, key in pieces:
                holder[key], rest = rest, ""


def _pieces(value: Any, copy: Any, place: Hashable) -> Iterator[tuple[Hashable, str, dict[str, Any], str]]:
    """Each piece of text, with which text it is part of, and the object and key that hold it in the copy."""
    if type(value) is list and type(copy) is list:
        for one, copied in zip(value, copy, strict=True):
            yield from _pieces(one, copied, place)
    elif type(value) is dict and type(copy) is dict:
        place = (place, *[str(value[name]) for name in _POSITIONS if name in value])
        for (key, one), (name, copied) in zip(value.items(), copy.items(), strict=False):
            if type(one) in (list, dict):
                yield from _pieces(one, copied, (place, key))
            elif key in _TEXTS and type(one) is str:
                yield (place, key), one, copy, name
