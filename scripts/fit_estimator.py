"""Fit the estimator's weights to the real tokenizers, and write them to ctxprof/tokens/weights/.

    python scripts/fit_estimator.py FOLDER...

The folders hold transcripts and .txt files; a third of them is left out for scripts/measure_estimator.py.
With --refine, they must still hold text in many languages, which keeps the sizes of those as they are.
It needs the `exact` extra on Python 3.12 or later. The result is two tables of numbers, with no text in them.
"""

import argparse
import zlib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
import regex
from samples import FITTED, samples
from synthetic import synthetic_texts

from ctxprof.tokens import estimator, exact
from ctxprof.tokens.estimator import GAP, TABLE_SIZE, UNIT

# Tokens end where letters end, so each word can be counted by itself: far more evidence than a count for each text.
WORD = regex.compile(r"(?s)(?=.)[^\p{L}\p{M}]*[\p{L}\p{M}]*(?:'[a-z]{1,2}\b)?")
OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}]")
# How hard the weights of single bytes, of pairs and of hashes are pulled to zero. Rare ones then follow the coarser.
RIDGES = (0.01, 2.0, 4.0)
REFINING_RIDGES = (1e6, 2.0, 4.0)  # a single byte's weight reaches languages that the new texts lack
PASSAGE_WORDS = 256
PASSAGE_IMPORTANCE = 0.05
ITERATIONS = 300

# The last bytes before a word, the letter before it, the word, and whether it ends its text.
Word = tuple[bytes, str, str, bool]


def split_words(texts: Iterable[str]) -> tuple[list[Word], np.ndarray]:
    """The distinct words, and all the texts as one sequence of their numbers."""
    numbers: dict[Word, int] = {}
    sequence = []
    for text in texts:
        before, letter = GAP, ""
        found = WORD.findall(text.encode(errors="replace").decode())
        for position, word in enumerate(found, 1):
            sequence.append(numbers.setdefault((before, letter, word, position == len(found)), len(numbers)))
            before = (before + word.encode())[-len(GAP) :]
            letter = "a" if word[-1].isascii() else word[-1]
    return list(numbers), np.array(sequence)


def true_sizes(words: list[Word], vocabulary: str) -> np.ndarray:
    tokenizer = exact.load(vocabulary)
    size = cache(lambda text: exact.count([text], tokenizer)[0])
    return np.array([size(letter + word) - size(letter) for _, letter, word, _ in words], float)


class Regression:
    """Least squares over words, and over passages, where errors that lean one way add up."""

    def __init__(self, words: list[Word], sequence: np.ndarray) -> None:
        rows = [before + word.encode() + GAP * last for before, _, word, last in words]
        self.lengths = np.array([len(row) - len(GAP) for row in rows])
        self.in_other_scripts = np.array([bool(OTHER_SCRIPT.search(word)) for _, _, word, _ in words])
        self.starts = np.cumsum(self.lengths) - self.lengths
        inside = np.arange(self.lengths.sum()) + len(GAP) * np.repeat(np.arange(len(rows)), self.lengths)
        self.pairs, self.hashes = (column[inside].astype(np.intp) for column in estimator.features(b"".join(rows)))
        self.passages = sequence[: len(sequence) // PASSAGE_WORDS * PASSAGE_WORDS].reshape(-1, PASSAGE_WORDS)
        # A few very long or very common words must not drown the rest.
        self.word_importance = np.sqrt(np.bincount(sequence)) / np.clip(self.lengths / 16, 1, 16)
        self.passage_importance = PASSAGE_IMPORTANCE / np.maximum(self.lengths[self.passages].mean(axis=1) / 16, 1)

    def fit(self, sizes: np.ndarray, start: np.ndarray) -> np.ndarray:
        """Where the words say little, the weights stay near `start`."""
        ridge = np.repeat(REFINING_RIDGES if start.any() else RIDGES, [256, TABLE_SIZE, TABLE_SIZE])
        errors = sizes - self._predict(start)
        if start.any():  # a few manuals must not undo what everyday text in those scripts has taught
            errors[self.in_other_scripts] = 0
        return start + conjugate_gradients(
            lambda weights: self._gradient(self._predict(weights)) + ridge * weights,
            self._gradient(errors),
            diagonal=self._by_weight(self.word_importance * self.lengths) + ridge,
        )

    def _predict(self, weights: np.ndarray) -> np.ndarray:
        pair_weights, hash_weights = tables(weights)
        return np.add.reduceat(pair_weights[self.pairs] + hash_weights[self.hashes], self.starts)

    def _gradient(self, errors: np.ndarray) -> np.ndarray:
        by_passage = errors[self.passages].sum(axis=1) * self.passage_importance
        from_passages = np.bincount(self.passages.ravel(), np.repeat(by_passage, PASSAGE_WORDS), len(errors))
        return self._by_weight(errors * self.word_importance + from_passages)

    def _by_weight(self, by_word: np.ndarray) -> np.ndarray:
        by_byte = np.repeat(by_word, self.lengths)
        by_pair = np.bincount(self.pairs, by_byte, TABLE_SIZE)
        by_hash = np.bincount(self.hashes, by_byte, TABLE_SIZE)
        return np.concatenate([by_pair.reshape(256, 256).sum(axis=1), by_pair, by_hash])


def tables(weights: np.ndarray) -> np.ndarray:
    """The two tables that are shipped. A byte's own weight goes into every pair that ends with it."""
    bytes_, pairs, hashes = np.split(weights, [256, 256 + TABLE_SIZE])
    return np.stack([pairs + np.repeat(bytes_, 256), hashes])


def conjugate_gradients(
    times: Callable[[np.ndarray], np.ndarray], target: np.ndarray, diagonal: np.ndarray
) -> np.ndarray:
    solution, residual, direction = np.zeros_like(target), target.copy(), target / diagonal
    distance = residual @ direction
    for _ in range(ITERATIONS):
        image = times(direction)
        step = distance / (direction @ image)
        solution += step * direction
        residual -= step * image
        distance, previous = residual @ (residual / diagonal), distance
        direction = residual / diagonal + distance / previous * direction
    return solution


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--output", type=Path, default=estimator.WEIGHTS, help="the folder for the weights")
    parser.add_argument("--refine", action="store_true", help="start from the shipped weights, and not from zero")
    arguments = parser.parse_args()
    texts = dict.fromkeys(text for sample in samples(arguments.folders) if not sample.held_out for text in sample.texts)
    words, sequence = split_words([*texts, *synthetic_texts(all_scripts=not arguments.refine)])
    regression = Regression(words, sequence)
    print(f"{sum(len(text.encode(errors='replace')) for text in texts) / 1e6:.1f} MB of text, {len(sequence):,} words")
    for family in FITTED:
        assert family.vocabulary
        start = np.zeros(256 + 2 * TABLE_SIZE)
        if arguments.refine:
            start[256:] = estimator.load(family.weights).ravel() / UNIT
        weights = regression.fit(true_sizes(words, family.vocabulary), start)
        path = arguments.output / f"{family.weights}.bin"
        path.write_bytes(zlib.compress(np.rint(tables(weights) * UNIT).astype("<i2").tobytes(), 9))
        print(f"wrote {path}")


if __name__ == "__main__":
    main()
