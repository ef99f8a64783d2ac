"""The parts of the page's data that every kind of page has. scripts/data.js unpacks them."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, pairwise

from ctxprof.model.session import Segment
from ctxprof.privacy import excerpt
from ctxprof.render.document import Json
from ctxprof.render.layout import Number, Overview, Table

ROOT = 0
_TEXT_WIDTH = 600


class Strings(dict[str, int]):
    """Gives each text a number, so that one that recurs is stored once."""

    def __missing__(self, text: str) -> int:
        self[text] = len(self)
        return self[text]


class FrameTree:
    """The flamegraph's frames without their sizes. A parent comes before its children."""

    def __init__(self, root_name: str, strings: Strings) -> None:
        self._strings = strings
        self._parents = [-1]
        self._names = [strings[root_name]]
        self._segments: dict[int, Segment] = {}
        self._children: dict[tuple[int, Hashable], int] = {}

    def child(self, parent: int, key: Hashable, name: str) -> int:
        """`key` tells frames apart; masking and cutting may give two of them one name."""
        frame = self._children.setdefault((parent, key), len(self._parents))
        if frame == len(self._parents):
            self._parents.append(parent)
            self._names.append(self._strings[name])
        return frame

    def segment(self, parent: int, segment: Segment) -> int:
        frame = self.child(parent, segment, segment.replace("_", " "))
        self._segments[frame] = segment
        return frame

    def packed(self) -> Json:
        segments = {str(frame): segment for frame, segment in self._segments.items()}
        return {"parent": self._parents, "name": deltas(self._names), "segments": segments}


def deltas(numbers: Iterable[int]) -> list[int]:
    """Each number less the one before. Turns, lines and sizes change little from row to row, so this is far shorter."""
    return [number - before for before, number in pairwise(chain([0], numbers))]


def frame_id(frame: int) -> str:
    """Its name in the page's URL. A block goes by its ref."""
    return f"f{frame}"


def packed_overview(overview: Overview) -> Json:
    return {
        "title": _masked(overview.title),
        "subtitle": _masked(overview.subtitle),
        "figures": [{key: _masked(text) for key, text in figure._asdict().items()} for figure in overview.figures],
        "notes": [_masked(note) for note in overview.notes],
    }


def packed_table(table: Table, links: Sequence[Json | None]) -> Json:
    return {
        "title": _masked(table.title),
        "note": _masked(table.note),
        "columns": [_masked(column) for column in table.columns],
        "rows": [
            {"cells": [cell._asdict() if isinstance(cell, Number) else _masked(cell) for cell in row], "link": link}
            for row, link in zip(table.rows, links, strict=True)
        ],
    }


def _masked(text: str) -> str:
    return excerpt(text, _TEXT_WIDTH)
