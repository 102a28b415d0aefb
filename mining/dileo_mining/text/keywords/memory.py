"""What the ranker remembers of its training: how often a phrase or word was seen, and chosen.

Both are known only by a hash, so no text can be read back.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dileo_mining.text.keywords.stream import Array

SLOTS = 1 << 20
PHRASE, WORD = 0, 1  # the roles of a hash
RECALLED = 7  # the columns that `recall` gives


class Trace(NamedTuple):
    """The distinct slots of one document's candidates, and those of its keywords."""

    seen: Array
    chosen: Array


def slot(hashes: Array, role: int) -> Array:
    salted = hashes + np.uint64(2 * role)
    mixed = (salted ^ salted >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(40)
    slots: Array = mixed.astype(np.int32) % SLOTS
    return slots


def remember(traces: Sequence[Trace], memory: Array | None = None) -> Array:
    """Two rows that count documents by slot, for seen and for chosen, added to any `memory`."""
    rows = zip(*traces, strict=True)
    counts = np.array([np.bincount(np.concatenate(row), minlength=SLOTS) for row in rows])
    total: Array = counts if memory is None else counts + memory
    return total.clip(max=np.iinfo(np.uint16).max).astype(np.uint16)


def recall(memory: Array, slots: Array, own: Trace | None = None) -> Array:
    """Features from the slots of each candidate's phrase, head and other end.

    In training a document's `own` trace is left out, or it would give the answer away.
    """
    seen, chosen = memory.take(slots, axis=1).astype(np.float32)
    if own:
        seen, chosen = (seen - 1).clip(0), (chosen - np.isin(slots, own.chosen)).clip(0)
    phrase, head, other = np.log((chosen + 0.3) / (seen + 3)).T
    familiar = (np.log1p(seen[:, 0]), seen[:, 0] > 0, np.log1p(chosen[:, 0]))
    return np.stack([*familiar, np.exp(phrase / 2), head, other, np.minimum(head, other)], axis=1)
