"""What the other classes that a text is likely to have say of each one."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from dileo_mining.suggestion.model import Concept, Floats, Indices
from dileo_mining.suggestion.signals import Shortlist
from dileo_mining.suggestion.vectors import largest, ones_at, picked

# The weights from which learning starts.
CONTEXT_WEIGHTS = {
    "companions": 0.6,
    "subclasses": 0.0,
    "implied": 0.0,
    "parent": 0.0,
    "crowded_text": -0.2,
    "crowded_family": -0.3,
    "sociable_family": 0.4,
}
_LEADERS = 8


class Context:
    def __init__(self, concepts: Sequence[Concept], labels: sparse.csr_array) -> None:
        size, examples = len(concepts), max(labels.shape[0], 1)
        edges = np.array([(i, p) for i, c in enumerate(concepts) for p in c.parents], np.intp)
        children, parents = edges.reshape(-1, 2).T
        self._parents = ones_at(children, parents, (size, size))
        self._coded_parents = (self._parents * (labels.sum(axis=0) > 0)).tocsr()
        self._pair_counts = (labels.T @ labels).tocsr()
        # A family is the classes with the same first parent, or those with none.
        self._family = np.array([c.parents[0] if c.parents else size for c in concepts], np.intp)
        self._members = ones_at(np.arange(size), self._family, (size, size + 1))
        coded, shares = labels @ self._members, labels.sum(axis=0) / examples
        self._usual_number: Floats = coded.sum(axis=0) / examples
        variance = (coded * coded).sum(axis=0) / examples - self._usual_number**2
        # Below 0 where coders pick one class of a family, above where they pick several or none.
        self._sociability = np.log((variance + 0.1) / (shares * (1 - shares) @ self._members + 0.1))

    def signals(self, shortlist: Shortlist, odds: Floats) -> Floats:
        """One for each of the weights, given first log-odds for all the classes."""
        concepts, chances = shortlist.concepts, expit(odds)
        starts = np.arange(len(concepts) + 1) * concepts.shape[1]
        shape = (len(concepts), len(self._family))
        spread = sparse.csr_array((chances.ravel(), concepts.ravel(), starts), shape)
        signals = self._hierarchy(shortlist, spread, odds) | self._crowding(concepts, spread)
        signals["companions"] = self._companions(shortlist, chances)
        return np.stack([signals[name] for name in CONTEXT_WEIGHTS], axis=-1, dtype=np.float32)

    def _hierarchy(
        self, shortlist: Shortlist, spread: sparse.csr_array, odds: Floats
    ) -> dict[str, Floats]:
        concepts, in_use = shortlist.concepts, shortlist.counts > 0
        any_below = -np.expm1(picked((-spread * 0.999).log1p() @ self._parents, concepts))
        has_parent = self._coded_parents.sum(axis=1)[concepts] > 0
        return {
            "subclasses": in_use * any_below,
            "implied": in_use * (logit(any_below.clip(1e-6, 0.999)) - odds).clip(min=0),
            "parent": has_parent * np.log(picked(spread @ self._coded_parents.T, concepts) + 0.01),
        }

    def _crowding(self, concepts: Indices, spread: sparse.csr_array) -> dict[str, Floats]:
        """Whether the chances add up to more classes than coders give, in all and in a family."""
        families = self._family[concepts]
        expected = picked(spread @ self._members, families)
        family = _excess(expected, self._usual_number[families])
        text = _excess(spread.sum(axis=1), self._usual_number.sum())
        return {
            "crowded_text": np.broadcast_to(text[:, None], concepts.shape),
            "crowded_family": family,
            "sociable_family": family * self._sociability[families],
        }

    def _companions(self, shortlist: Shortlist, chances: Floats) -> Floats:
        """How much more often than usual a class was coded beside the text's likeliest ones."""
        places = largest(chances, _LEADERS)
        leaders, concepts = np.broadcast_arrays(
            np.take_along_axis(shortlist.concepts, places, 1)[:, :, None],
            shortlist.concepts[:, None],
        )
        together = self._pair_counts[leaders.flatten(), concepts.flatten()].reshape(leaders.shape)
        together -= picked(shortlist.own, places)[:, :, None] * shortlist.own[:, None]
        usual = shortlist.commonness[:, None]
        lift = (together + 5 * usual) / (picked(shortlist.counts, places)[:, :, None] + 5) / usual
        weights = picked(chances, places)[:, :, None] * (leaders != concepts)
        companions: Floats = np.log(
            ((weights * lift).sum(axis=1) + 0.5) / (weights.sum(axis=1) + 0.5)
        )
        return companions


def _excess(expected: Floats, usual: Floats | np.float32) -> Floats:
    """Bounded, or a text that is like no example would be made up for many times over."""
    excess: Floats = np.log((expected + 0.05) / (usual + 0.05)).clip(-0.7, 0.7)
    return excess
