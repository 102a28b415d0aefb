"""The learned ranker: one hidden layer over the features, plus a weight for each hashed word."""

import functools
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from dileo_mining.errors import MiningError
from dileo_mining.text.keywords.memory import SLOTS, recall
from dileo_mining.text.keywords.stream import Array

SHIPPED = Path(__file__).with_name("ranker.npz")
LEXICAL_BUCKETS = 1 << 18
# How much the weight of each of a candidate's slots counts.
LEXICAL_SHARES = np.array([2.4, 0.7, 0.0, 0.5, 0.5, 0.6, 0.7], np.float32)
_LEXICAL_STEP = 1 / 64
_ROWS_AT_ONCE = 512  # few enough to stay in the processor's cache
_LARGEST_FILE_BYTES = 50_000_000


@dataclass(frozen=True, eq=False)
class Ranker:
    names: tuple[str, ...]  # of the features, after which come those recalled from `memory`
    mean: Array
    scale: Array
    hidden: Array  # features by units
    bias: Array
    output: Array
    direct: Array
    lexical: Array
    memory: Array

    def standardise(self, values: Array) -> Array:
        standard: Array = (values - self.mean) / self.scale
        return standard

    def forward(self, standard: Array, slots: Array) -> Array:
        units = np.maximum(standard @ self.hidden + self.bias, 0)
        words = self.lexical[slots % LEXICAL_BUCKETS] @ LEXICAL_SHARES
        scores: Array = units @ self.output + standard @ self.direct + words
        return scores

    def scores(self, names: tuple[str, ...], values: Array, slots: Array) -> Array:
        """`names` are those of the columns of `values`, of which the ranker takes its own."""
        if not set(self.names) <= set(names):
            raise MiningError("the keyword model is from another version of dileo; train it again")
        own = [names.index(name) for name in self.names]
        scores = np.empty(len(values), np.float32)
        for start in range(0, len(values), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            inputs = np.hstack([values[rows, own], recall(self.memory, slots[rows, :3])])
            scores[rows] = self.forward(self.standardise(inputs), slots[rows])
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
                arrays = {key: stored[key] for key in stored if key != "names"}
            arrays["lexical"] = arrays["lexical"] * np.float32(_LEXICAL_STEP)
            ranker = cls(names, **arrays)
            last_slots = np.full((1, len(LEXICAL_SHARES)), SLOTS - 1)
            trial = ranker.scores(names, np.ones((1, len(names))), last_slots)
            if not np.isfinite(trial).all():
                raise ValueError("its weights are not numbers")
        except (zipfile.BadZipFile, KeyError, IndexError, TypeError, ValueError) as error:
            raise MiningError(f"{path}: this is not a keyword model ({error})") from error
        return ranker


@functools.cache
def shipped_ranker() -> Ranker:
    return Ranker.load(SHIPPED)
