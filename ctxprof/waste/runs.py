"""Finds the runs of lines that an earlier block already holds, for all blocks of a thread in a few array passes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxprof.waste.text import BLANK, Text

RUN_LINES = 5
_MIXER = 0x2545F4914F6CDD1D  # any large odd number; products wrap around


class RepeatedLines(NamedTuple):
    text: Text
    lines: range
    original: Text
    until: int  # the turn from which the original no longer counts


def repeated_runs(texts: list[Text], stale: dict[Text, list[tuple[range, int]]]) -> Iterator[RepeatedLines]:
    """`texts` come in order of arrival. `stale` says from which turn some of their lines stop being originals."""
    if len(texts) < 2:
        return
    sizes = [len(text.lines) for text in texts]
    firsts = np.cumsum([0, *sizes]).tolist()
    hashes = np.frombuffer(b"".join([text.lines for text in texts]), np.int64)
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), sizes)
    untils = np.repeat(np.array([text.block.end for text in texts], np.int32), sizes)
    for text, first in zip(texts, firsts, strict=False):
        for lines, turn in stale.get(text, ()):
            part = untils[first + lines.start : first + lines.stop]
            np.minimum(part, turn, out=part)

    # A window is RUN_LINES lines in a row, blank ones aside, and is known by the place of its first in `filled`.
    filled = np.flatnonzero(hashes != BLANK)
    if len(filled) <= RUN_LINES:
        return
    owners = owners[filled]
    marks, untils = _windows(hashes[filled], untils[filled])
    windows = np.flatnonzero(owners[: 1 - RUN_LINES] == owners[RUN_LINES - 1 :])
    windows, originals = _longest_lived_originals(windows, marks, owners, untils)
    arrivals = np.array([text.block.start for text in texts])
    in_time = untils[originals] > arrivals[owners[windows]]
    windows, originals = windows[in_time], originals[in_time]
    if not len(windows):
        return

    sources, ends = owners[originals], untils[originals]
    breaks = np.flatnonzero((np.diff(windows) != 1) | (np.diff(sources) != 0) | (np.diff(ends) != 0)) + 1
    heads, tails = np.append(0, breaks), np.append(breaks, len(windows)) - 1
    columns = (
        owners[windows[heads]],
        filled[windows[heads]],
        filled[windows[tails] + RUN_LINES - 1] + 1,
        sources[heads],
        ends[heads],
    )
    for owner, start, stop, source, until in zip(*[column.tolist() for column in columns], strict=True):
        yield RepeatedLines(texts[owner], range(start - firsts[owner], stop - firsts[owner]), texts[source], until)


def _windows(hashes: NDArray[np.int64], untils: NDArray[np.int32]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """A hash for each window, and the turn from which one of its lines no longer counts."""
    count = len(hashes) - RUN_LINES + 1
    marks, earliest = hashes[:count].copy(), untils[:count].copy()
    for step in range(1, RUN_LINES):
        marks *= _MIXER
        marks += hashes[step : step + count]
        np.minimum(earliest, untils[step : step + count], out=earliest)
    return marks, earliest


def _longest_lived_originals(
    windows: NDArray[np.intp], marks: NDArray[np.int64], owners: NDArray[np.int32], untils: NDArray[np.int32]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The windows that an earlier text has too, in order, and for each the earlier copy that stays longest."""
    # Equal ones together, in order of arrival. A plain sort, with the place in the low bits, is much the quickest.
    low_bits = (1 << len(marks).bit_length()) - 1
    windows = np.sort(marks[windows] & ~low_bits | windows) & low_bits
    opens_group = np.ones(len(windows), bool)
    opens_group[1:] = marks[windows[1:]] != marks[windows[:-1]]
    repeated = ~(opens_group & np.append(opens_group[1:], True)[: len(windows)])
    windows, opens_group = windows[repeated], opens_group[repeated]
    if not len(windows):
        return windows, windows
    places = np.arange(len(windows))
    # Each group is lifted above the one before, so that one running maximum serves them all.
    lifted = np.cumsum(opens_group) * (int(untils.max()) + 1) + untils[windows]
    is_record = np.append(True, lifted[1:] > np.maximum.accumulate(lifted)[:-1])
    best = np.maximum.accumulate(places * is_record)
    # Repeats inside one text are not copies of what was already there: look only before the text's first.
    opens_text = opens_group | np.append(True, np.diff(owners[windows]) != 0)
    text_start = np.maximum.accumulate(places * opens_text)
    later = ~opens_group[text_start]
    copies, originals = windows[later], windows[best[text_start[later] - 1]]
    order = np.argsort(copies)
    return copies[order], originals[order]
