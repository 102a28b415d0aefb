"""The learned ranker: one hidden layer over the features, plus a weight for each hashed word."""

import functools
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from dileo_mining.errors import MiningError
from dileo_mining.text.keywords.stream import Array

SHIPPED = Path(__file__).with_name("ranker.npz")
LEXICAL_BUCKETS = 1 << 18
# How much each hash counts: the phrase, its head, its other end, their endings, the head's form.
LEXICAL_SHARES = np.array([2.4, 0.7, 0.7, 0.5, 0.5, 0.6], np.float32)
_LEXICAL_STEP = 1 / 64
_ROWS_AT_ONCE = 4096
_LARGEST_FILE_BYTES = 50_000_000


def bucket(hashes: Array, role: int) -> Array:
    """Where the weight of a hash is kept. No word can be read back from the table."""
    salted = hashes + np.uint64(2 * role)
    mixed = (salted ^ salted >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(40)
    buckets: Array = mixed.astype(np.int64) % LEXICAL_BUCKETS
    return buckets


@dataclass(frozen=True, eq=False)
class Ranker:
    names: tuple[str, ...]  # of the features
    mean: Array
    scale: Array
    hidden: Array  # features by units
    bias: Array
    output: Array
    direct: Array
    lexical: Array

    def standardise(self, names: tuple[str, ...], values: Array) -> Array:
        if names != self.names:
            raise MiningError("the keyword model is from another version of dileo; train it again")
        standard: Array = (values - self.mean) / self.scale
        return standard

    def forward(self, standard: Array, buckets: Array) -> tuple[Array, Array]:
        """The hidden units' values, and the scores."""
        units = np.maximum(standard @ self.hidden + self.bias, 0)
        words = self.lexical[buckets] @ LEXICAL_SHARES
        return units, units @ self.output + standard @ self.direct + words

    def scores(self, names: tuple[str, ...], values: Array, buckets: Array) -> Array:
        scores = np.empty(len(values), np.float32)
        for start in range(0, len(values), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            scores[rows] = self.forward(self.standardise(names, values[rows]), buckets[rows])[1]
        return scores

    def save(self, file: IO[bytes]) -> None:
        """Write plain arrays in NumPy's .npz format."""
        steps = np.round(self.lexical / _LEXICAL_STEP).astype(np.int16)
        np.savez_compressed(file, **{**vars(self), "lexical": steps})

    @classmethod
    def load(cls, path: Path) -> "Ranker":
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > _LARGEST_FILE_BYTES:
                    raise ValueError("it is too large")
            with np.load(path, allow_pickle=False) as stored:
                names = tuple(stored["names"].tolist())
                arrays = {key: stored[key].astype(np.float32) for key in stored if key != "names"}
            arrays["lexical"] *= _LEXICAL_STEP
            ranker = cls(names, **arrays)
            last_bucket = np.full((1, len(LEXICAL_SHARES)), LEXICAL_BUCKETS - 1)
            trial = ranker.scores(names, np.ones((1, len(names))), last_bucket)
            if not np.isfinite(trial).all():
                raise ValueError("its weights are not numbers")
        except (zipfile.BadZipFile, KeyError, IndexError, TypeError, ValueError) as error:
            raise MiningError(f"{path}: this is not a keyword model ({error})") from error
        return ranker


@functools.cache
def shipped_ranker() -> Ranker:
    return Ranker.load(SHIPPED)
