"""The default counter: a text's size is the sum of two fitted weights for each of its bytes.

One weight belongs to the pair that ends at the byte, the other to a hash of the four bytes that end there. Pairs
carry the estimate on text unlike any that was fitted; the hashes know the common pieces of words.
"""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("weights")  # made by scripts/fit_estimator.py
UNIT = 1024  # a stored weight is a token divided by this
TABLE_SIZE = 1 << 16
GAP = b"\0\0\0"  # around each text, so that no four bytes span two texts
_HASH_FACTOR = np.uint32(2654435761)
_BATCH = 1 << 15  # small enough for the working arrays to stay in the processor's cache


def estimate(texts: Sequence[str], weights: str) -> list[int]:
    pair_weights, hash_weights = load(weights)
    sums = np.zeros(len(texts), np.int64)
    for owners, starts, data in _batches(texts):
        pairs, hashes = features(data)
        by_byte = pair_weights.take(pairs, mode="wrap") + hash_weights.take(hashes, mode="wrap")  # the quickest mode
        np.add.at(sums, owners, np.add.reduceat(by_byte, starts, dtype=np.int64))
    least = np.fromiter(map(bool, texts), np.int64, len(texts))  # any text is a token
    sizes: list[int] = np.maximum(np.rint(sums / UNIT).astype(np.int64), least).tolist()
    return sizes


def features(data: bytes) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """For each byte after the leading gap, its place in the table of pairs and in the table of hashes."""
    length = len(data) - len(GAP)
    fours: NDArray[np.uint32] = np.ndarray(length, "<u4", data, strides=1).copy()  # aligned, it is quicker to work on
    pairs = fours >> np.uint32(16)
    fours *= _HASH_FACTOR
    fours >>= 16
    return pairs, fours


def _batches(texts: Sequence[str]) -> Iterator[tuple[list[int], list[int], bytes]]:
    """Pieces of the texts joined by gaps, with the text that each belongs to and where it starts."""
    owners, starts, pieces, size = [], [], [b""], 0
    for owner, text in enumerate(texts):
        cut = 0
        while cut < len(text):
            piece = text[cut : cut + _BATCH].encode("utf-8", "replace")
            cut += _BATCH
            owners.append(owner)
            starts.append(size)
            pieces.append(piece)
            size += len(piece) + len(GAP)
            if size >= _BATCH:
                yield owners, starts, GAP.join([*pieces, b""])
                owners, starts, pieces, size = [], [], [b""], 0
    if owners:
        yield owners, starts, GAP.join([*pieces, b""])


@cache
def load(name: str) -> NDArray[np.int16]:
    return np.frombuffer(zlib.decompress((WEIGHTS / f"{name}.bin").read_bytes()), "<i2").reshape(2, TABLE_SIZE)
