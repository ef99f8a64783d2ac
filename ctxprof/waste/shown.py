"""The excerpts of one file that a window holds, indexed so that a new read meets only those that it may replace."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count

from ctxprof.waste.excerpts import FEWEST_MOVED, Excerpt

_FEW = 8  # so many excerpts are quicker to compare than to index
_BOILERPLATE = 16  # a line that stands in more places than this says nothing of where a page has moved
_PATIENCE = 64  # reads that may differ from an excerpt and yet replace none of it; this keeps the work linear
_END = 1  # the hash of the line after a file's last


class _Index:
    """Excerpts by two keys, to find those that agree with another on the first and differ on the second."""

    def __init__(self) -> None:
        self.rows: dict[int, dict[int, list[Excerpt]]] = defaultdict(dict)

    def add(self, pairs: Iterator[tuple[int, int]], excerpt: Excerpt) -> None:
        for key, value in pairs:
            self.rows[key].setdefault(value, []).append(excerpt)

    def discard(self, pairs: Iterator[tuple[int, int]], excerpt: Excerpt) -> None:
        for key, value in pairs:
            if excerpt in (holders := self.rows[key].get(value, [])):
                holders.remove(excerpt)
                if not holders:
                    del self.rows[key][value]

    def differing(self, pairs: Iterator[tuple[int, int]], most_values: int | None = None) -> Counter[Excerpt]:
        found: list[Excerpt] = []
        for key, value in pairs:
            if (row := self.rows.get(key)) and not (most_values and len(row) > most_values):
                for other, holders in row.items():
                    if other != value:
                        found += holders
        return Counter(found)


class _OneVersion:
    """While all reads fit one unedited file, none replaces another, and no index is needed."""

    def __init__(self) -> None:
        self._lines: dict[int, int] | None = {}
        self._edits: int | None = None

    def admits(self, new: Excerpt) -> bool:
        if self._lines is not None and new.first is not None and self._edits in (None, new.edits):
            self._edits = new.edits
            hashes = new.lines.tolist() + [_END] * new.at_end
            if list(map(self._lines.setdefault, count(new.first), hashes)) == hashes:
                return True
        self._lines = None
        return False


class Shown:
    def __init__(self) -> None:
        self._arrival: dict[Excerpt, int] = {}
        self.until = 0  # the turn from which none of them is in the window
        self._count = 0
        self._indexed = False
        self._version = _OneVersion()
        self._by_number = _Index()
        self._by_landmark = _Index()
        self._unindexed: set[Excerpt] = set()  # what a read of the whole file must meet in any case
        self._last_number = 0
        self._fruitless: Counter[Excerpt] = Counter()

    def all(self) -> list[Excerpt]:
        return list(self._arrival)

    def add(self, excerpt: Excerpt) -> None:
        self._arrival[excerpt] = self._count = self._count + 1
        self.until = max(self.until, excerpt.block.end)
        self._last_number = max(self._last_number, excerpt.first or 0)
        if self._indexed:
            self._index(excerpt)

    def at_odds_with(self, new: Excerpt) -> list[Excerpt]:
        """Those with other text at one of its line numbers, or with its text at other numbers."""
        shrank = new.whole and self._last_number > len(new.lines)
        if not self._indexed:
            unchanged = self._version.admits(new) and not shrank
            if len(self._arrival) <= _FEW:
                return self.all()
            if unchanged:
                return []
            self._indexed = True
            for old in self._arrival:
                self._index(old)
        moved = self._by_landmark.differing(_places(new), _BOILERPLATE)
        found = {old for old, lines in moved.items() if lines >= FEWEST_MOVED}
        found.update(self._by_number.differing(_numbered(new)))
        if new.whole:
            found |= self._unindexed
        if shrank:
            self._last_number = len(new.lines)
            found.update(old for old in self._arrival if (old.first or 0) > len(new.lines))
        return sorted(found, key=self._arrival.__getitem__)

    def remove(self, old: Excerpt) -> None:
        del self._arrival[old]
        self._unindexed.discard(old)
        if self._indexed:
            self._unindex(old)

    def note_unrelated(self, old: Excerpt) -> None:
        if not self._indexed:
            return
        self._fruitless[old] += 1
        if self._fruitless[old] == _PATIENCE:  # from now on only an overwrite, or one more whole read, replaces it
            self._unindex(old)
            self._unindexed.add(old)
        elif self._fruitless[old] > _PATIENCE:
            self._unindexed.discard(old)

    def _unindex(self, old: Excerpt) -> None:
        self._by_number.discard(_numbered(old), old)
        self._by_landmark.discard(_places(old), old)

    def _index(self, excerpt: Excerpt) -> None:
        self._by_number.add(_numbered(excerpt), excerpt)
        self._by_landmark.add(_places(excerpt), excerpt)
        if excerpt.first is None:
            self._unindexed.add(excerpt)


def _numbered(excerpt: Excerpt) -> Iterator[tuple[int, int]]:
    """The number and the hash of each line."""
    if excerpt.first is not None:
        yield from enumerate(excerpt.lines, excerpt.first)
        if excerpt.at_end:
            yield excerpt.first + len(excerpt.lines), _END


def _places(excerpt: Excerpt) -> Iterator[tuple[int, int]]:
    """The hash and the number of each landmark. Without numbers, only equal excerpts have it in the same place."""
    first = hash(excerpt.lines.tobytes()) if excerpt.first is None else excerpt.first
    return ((line, first + index) for line, index in excerpt.landmarks.items())
